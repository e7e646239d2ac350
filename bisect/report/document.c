#include "bisect/report/document.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/str.h"

Section *document_add(Document *document, Tone tone, const char *format, ...) {
    char *title = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&title, format, arguments);
    va_end(arguments);
    vec_push(document, (Section){.title = mem_checked(length < 0 ? NULL : title), .tone = tone});
    return &document->items[document->count - 1];
}

Block *section_add(Section *section, BlockKind kind, const char *label) {
    vec_push(&section->blocks, (Block){.kind = kind, .label = label});
    return &section->blocks.items[section->blocks.count - 1];
}

Block *section_say(Section *section, BlockKind kind, const char *label, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    Block *block = section_add(section, kind, label);
    strlist_take(&block->items, mem_checked(length < 0 ? NULL : text));
    return block;
}

void section_list(Section *section, BlockKind kind, const char *label, const StrList *items,
                  size_t most) {
    if (!items->count)
        return;
    Block *block = section_add(section, kind, label);
    for (size_t i = 0; i < items->count && i < most; i++)
        strlist_add(&block->items, items->items[i]);
    block->omitted = items->count - block->items.count;
}

void section_take_list(Section *section, BlockKind kind, const char *label, StrList *items,
                       size_t most) {
    section_list(section, kind, label, items, most);
    strlist_free(items);
}

void section_clip(Section *section, size_t longest) {
    vec_each (item, &section->blocks.items[section->blocks.count - 1].items) {
        if (strlen(*item) <= longest)
            continue;
        size_t kept = longest;
        while (kept && ((*item)[kept] & 0xC0) == 0x80) /* inside a character */
            kept--;
        str_set(item, str_format("%.*s...", (int)kept, *item));
    }
}

const Block *section_table_end(const Section *section, const Block *head) {
    const Block *row = head + 1;
    while (row < section->blocks.items + section->blocks.count && row->kind == BLOCK_ROW)
        row++;
    return row;
}

void document_free(Document *document) {
    vec_each (section, document) {
        vec_each (block, &section->blocks)
            strlist_free(&block->items);
        vec_free(&section->blocks);
        free(section->title);
        free(section->aside);
    }
    vec_free(document);
}
