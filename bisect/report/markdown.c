/* Markdown for a pull request or a job summary. GitHub links mentions, issue numbers and addresses
 * even when they are escaped, but never inside code: so whatever could be markup becomes code. */
#include <ctype.h>

#include "base/str.h"
#include "base/text.h"
#include "bisect/report/formats.h"
#include "bisect/report/outline.h"

/* A pull request's body holds 65,536 characters; this leaves room for a workflow's own words. */
enum { LARGEST_REPORT = 60000 };

typedef struct {
    Text text;
    bool in_table;
    bool full; /* something did not fit */
} Page;

static size_t longest_backticks(const char *text, size_t length) {
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < length; i++) {
        run = text[i] == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

static void put_backticks(Page *page, size_t count) {
    while (count--)
        text_add_char(&page->text, '`');
}

static void put_span(Page *page, const char *text, size_t length) {
    if (!length)
        return;
    size_t inner = longest_backticks(text, length);
    put_backticks(page, inner + 1);
    text_add(&page->text, inner ? " " : "");
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '|' && page->in_table)
            text_add_char(&page->text, '\\');
        text_add_bytes(&page->text, text[i] == '\n' ? " " : text + i, 1);
    }
    text_add(&page->text, inner ? " " : "");
    put_backticks(page, inner + 1);
}

static bool is_plain_word(const char *word, size_t length) {
    for (size_t i = 0; i < length; i++) {
        unsigned char letter = (unsigned char)word[i];
        bool inside = i && i + 1 < length && isalnum((unsigned char)word[i - 1]) &&
                      isalnum((unsigned char)word[i + 1]);
        bool plain = isalnum(letter) || letter > '~' || strchr(",.;'\"()%?/", letter) ||
                     (letter == ':' && i + 1 == length) || (strchr("_-", letter) && inside);
        if (!plain || !strncasecmp(word + i, "www.", 4) || !strncasecmp(word + i, "gh-", 3))
            return false;
    }
    return true;
}

/* What a sentence quotes between backticks stays code. Returns the bytes that it took. */
static size_t put_word(Page *page, const char *text) {
    const char *close = *text == '`' ? strchr(text + 1, '`') : NULL;
    if (close && close > text + 1 && (!close[1] || strchr(" ,.;:)", close[1]))) {
        put_span(page, text + 1, (size_t)(close - text - 1));
        return (size_t)(close - text + 1);
    }
    size_t length = strcspn(text, " \t\n");
    if (is_plain_word(text, length))
        text_add_bytes(&page->text, text, length);
    else
        put_span(page, text, length);
    return length;
}

static void put_prose(Page *page, const char *text) {
    text += strspn(text, " \t\n");
    size_t digits = strspn(text, "0123456789");
    if (digits && text[digits] && strchr(".)", text[digits]) && text[digits + 1] == ' ') {
        text_printf(&page->text, "%.*s\\", (int)digits, text); /* else it starts a list */
        text += digits;
    }
    while (*text) {
        text += put_word(page, text);
        size_t gap = strspn(text, " \t\n");
        text += gap;
        text_add(&page->text, gap && *text ? " " : "");
    }
}

static void put_fenced(Page *page, const char *language, const char *text) {
    size_t fence = longest_backticks(text, strlen(text)) + 3;
    text_add(&page->text, "\n");
    put_backticks(page, fence);
    text_printf(&page->text, "%s\n%s%s", language, text, str_ends(text, "\n") ? "" : "\n");
    put_backticks(page, fence);
    text_add(&page->text, "\n");
}

static void put_items(Page *page, const Block *block) {
    const char *between = block->kind == BLOCK_NAMES ? ", " : "<br>";
    if (block->label)
        text_printf(&page->text, "- **%s:** ", block->label);
    vec_each (item, &block->items) {
        text_add(&page->text, item > block->items.items ? between : "");
        if (block->kind == BLOCK_PROSE)
            put_prose(page, *item);
        else
            put_span(page, *item, strlen(*item));
    }
    if (block->omitted)
        text_printf(&page->text, " (and %zu more)", block->omitted);
    text_add(&page->text, "\n");
}

/* The first column holds names, and the last what others wrote. */
static void put_row(Page *page, const Block *row) {
    page->in_table = true;
    for (size_t i = 0; i < row->items.count; i++) {
        const char *cell = row->items.items[i];
        text_add(&page->text, "| ");
        if (row->kind == BLOCK_ROW && (i == 0 || i + 1 == row->items.count))
            put_span(page, cell, strlen(cell));
        else
            put_prose(page, cell);
        text_add(&page->text, " ");
    }
    text_add(&page->text, "|\n");
    page->in_table = false;
    for (size_t i = 0; row->kind == BLOCK_COLUMNS && i < row->items.count; i++)
        text_add(&page->text, i + 1 < row->items.count ? "| --- " : "| --- |\n");
}

static bool is_fact(const Block *block) {
    return block->label && block->kind != BLOCK_CODE && block->kind != BLOCK_FOLDED;
}

static void put_block(Page *page, const Block *block, bool follows_fact) {
    switch (block->kind) {
    case BLOCK_QUOTE:
    case BLOCK_CODE:
        put_fenced(page, block->label ? block->label : "text", block->items.items[0]);
        break;
    case BLOCK_FOLDED:
        text_printf(&page->text, "\n<details><summary>%s</summary>\n", block->label);
        put_fenced(page, "text", block->items.items[0]);
        text_add(&page->text, "\n</details>\n");
        break;
    case BLOCK_COLUMNS:
    case BLOCK_ROW:
        text_add(&page->text, block->kind == BLOCK_COLUMNS ? "\n" : "");
        put_row(page, block);
        break;
    default:
        text_add(&page->text, is_fact(block) && follows_fact ? "" : "\n");
        put_items(page, block);
    }
}

static void put_title(Page *page, const Section *section, bool headline) {
    text_add(&page->text, headline ? "## ctsbisect: " : "\n### ");
    if (section->number)
        text_printf(&page->text, "%zu. ", section->number);
    put_prose(page, section->title);
    if (section->aside) {
        text_add(&page->text, headline ? "\n\n" : " (");
        put_prose(page, section->aside);
        text_add(&page->text, headline ? "" : ")");
    }
    text_add(&page->text, "\n");
}

/* Takes back what was added since `before` if it went over the limit, so that no fence is cut. */
static void keep_if_it_fits(Page *page, size_t before) {
    page->full |= page->text.length > LARGEST_REPORT;
    if (page->full) {
        page->text.length = before;
        page->text.bytes[before] = '\0';
    }
}

static void put_document(Page *page, const Document *document) {
    vec_each (section, document) {
        size_t before = page->text.length;
        put_title(page, section, section == document->items);
        keep_if_it_fits(page, before);
        vec_each (block, &section->blocks) {
            before = page->text.length;
            put_block(page, block, block > section->blocks.items && is_fact(block - 1));
            keep_if_it_fits(page, before);
        }
    }
}

char *format_markdown(const Result *result) {
    static const Detail LEVELS[] = {
        {.causes = SIZE_MAX,
         .items = 5,
         .rows = 100,
         .longest = 1000,
         .excerpts = true,
         .page = true},
        {.causes = SIZE_MAX, .items = 3, .rows = 50, .longest = 300, .page = true},
        {.causes = 10, .items = 1, .rows = 20, .longest = 120, .page = true},
    };
    Page page = {.full = true};
    for (size_t level = 0; page.full && level < COUNT_OF(LEVELS); level++) {
        Document document = outline_result(result, &LEVELS[level]);
        text_clear(&page.text);
        page.full = false;
        put_document(&page, &document);
        document_free(&document);
    }
    if (page.full)
        text_add(&page.text, "\nThe rest is left out to fit GitHub's limit. "
                             "The HTML and JSON reports have it all.\n");
    return text_take(&page.text);
}
