/* The text report. Sentences and paths are never wrapped, so that they can be searched and copied.
 */
#include "base/str.h"
#include "base/text.h"
#include "bisect/report/formats.h"
#include "bisect/report/outline.h"

enum { PAGE_WIDTH = 100, INDENT = 3, LABEL_WIDTH = 11, MOST_COLUMNS = 5, WIDEST_COLUMN = 60 };

static const char BOLD[] = "1";
static const char *const COLOURS[] = {
    [TONE_PLAIN] = NULL, [TONE_GOOD] = "32", [TONE_BAD] = "31",
    [TONE_DOUBT] = "33", [TONE_QUIET] = "2",
};

typedef struct {
    Text text;
    bool colour;
    int indent;
} Page;

static void set_style(Page *page, const char *style) {
    if (page->colour && style)
        text_printf(&page->text, "\033[%sm", style);
}

/* On one line, whatever it holds. */
static void put(Page *page, const char *style, const char *text) {
    set_style(page, style);
    for (; *text; text++)
        text_add_bytes(&page->text, *text == '\n' || *text == '\t' ? " " : text, 1);
    set_style(page, style ? "0" : NULL);
}

static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

static void pad(Page *page, int width) {
    text_printf(&page->text, "%*s", width > 0 ? width : 0, "");
}

static void end_line(Page *page) {
    text_add_char(&page->text, '\n');
}

/* Returns the column that it reached. */
static int start_line(Page *page, const Block *block, bool first) {
    pad(page, page->indent);
    if (!block->label)
        return page->indent;
    int width = width_of(block->label) > LABEL_WIDTH ? width_of(block->label) : LABEL_WIDTH;
    if (first)
        put(page, COLOURS[TONE_QUIET], block->label);
    pad(page, width + 1 - (first ? width_of(block->label) : 0));
    return page->indent + width + 1;
}

static void end_list(Page *page, const Block *block) {
    if (block->omitted)
        text_printf(&page->text, " (and %zu more)", block->omitted);
    end_line(page);
}

static void put_lines(Page *page, const Block *block) {
    vec_each (item, &block->items) {
        if (item > block->items.items)
            end_line(page);
        start_line(page, block, item == block->items.items);
        put(page, block->kind == BLOCK_QUOTE ? BOLD : COLOURS[block->tone], *item);
    }
    end_list(page, block);
}

static void put_names(Page *page, const Block *block) {
    int column = start_line(page, block, true);
    vec_each (name, &block->items) {
        if (name > block->items.items) {
            bool full = column + 2 + width_of(*name) >= PAGE_WIDTH;
            text_add(&page->text, full ? ",\n" : ", ");
            column = full ? start_line(page, block, false) : column + 2;
        }
        put(page, BOLD, *name);
        column += width_of(*name);
    }
    end_list(page, block);
}

/* The quote that sh is inside at the end of the line, given that at its start; 0 for none. */
static char open_quote(const char *line, char quote) {
    for (; *line; line++) {
        if (*line == '\\' && quote != '\'' && line[1])
            line++;
        else if (*line == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *line))
            quote = *line;
    }
    return quote;
}

/* A diff stays at the margin, where patch wants it. */
static void put_code(Page *page, const Block *block) {
    bool diff = str_equal(block->label, "diff");
    char *copy = str_dup(block->items.items[0]), *cursor = copy;
    bool first = true;
    char quote = 0;
    for (const char *line; (line = str_next_line(&cursor)); first = false) {
        const char *style = block->kind == BLOCK_CODE && !diff ? BOLD : NULL;
        if (diff && (*line == '+' || *line == '-'))
            style = COLOURS[*line == '+' ? TONE_GOOD : TONE_BAD];
        if (block->kind == BLOCK_FOLDED)
            start_line(page, block, first);
        else if (!diff && !quote) /* spaces inside a quoted word would change it */
            pad(page, page->indent + 2);
        quote = open_quote(line, quote);
        set_style(page, style);
        text_add(&page->text, line);
        set_style(page, style ? "0" : NULL);
        end_line(page);
    }
    free(copy);
}

static void put_row(Page *page, const Block *row, const int *widths) {
    int gap = page->indent;
    for (size_t i = 0; i < row->items.count && i < MOST_COLUMNS; i++) {
        const char *cell = row->items.items[i];
        const char *style = i == 0 ? COLOURS[row->tone] : NULL;
        if (*cell) {
            pad(page, gap);
            put(page, row->kind == BLOCK_COLUMNS ? COLOURS[TONE_QUIET] : style, cell);
            gap = 0;
        }
        gap += 2 + (widths[i] > width_of(cell) ? widths[i] - width_of(cell) : 0);
    }
    end_line(page);
}

static void put_table(Page *page, const Block *head, const Block *end) {
    int widths[MOST_COLUMNS] = {0};
    for (const Block *row = head; row < end; row++)
        for (size_t i = 0; i < row->items.count && i < MOST_COLUMNS; i++) {
            int width = width_of(row->items.items[i]);
            if (width > widths[i] && width <= WIDEST_COLUMN)
                widths[i] = width;
        }
    for (const Block *row = head; row < end; row++)
        put_row(page, row, widths);
}

static void put_blocks(Page *page, const Section *section) {
    vec_each (block, &section->blocks) {
        if (block->kind == BLOCK_NAMES)
            put_names(page, block);
        else if (block->kind == BLOCK_CODE || block->kind == BLOCK_FOLDED)
            put_code(page, block);
        else if (block->kind == BLOCK_COLUMNS)
            put_table(page, block, section_table_end(section, block));
        else if (block->kind != BLOCK_ROW)
            put_lines(page, block);
    }
}

static void put_title(Page *page, const Section *section) {
    if (section->number)
        text_printf(&page->text, "%zu. ", section->number);
    set_style(page, COLOURS[section->tone]);
    put(page, BOLD, section->title);
    if (section->aside) {
        text_add(&page->text, " (");
        put(page, NULL, section->aside);
        text_add(&page->text, ")");
    }
    end_line(page);
}

char *format_plain(const Result *result, bool colour) {
    static const Detail DETAIL = {.causes = 15, .items = 3, .rows = 30, .longest = 400};
    Document document = outline_result(result, &DETAIL);
    Page page = {.colour = colour, .indent = INDENT};
    vec_each (section, &document) {
        if (section > document.items && section->number <= DETAIL.causes + 1)
            end_line(&page);
        put_title(&page, section);
        put_blocks(&page, section);
    }
    document_free(&document);
    return text_take(&page.text);
}

char *format_plain_body(const Section *section) {
    Page page = {0};
    put_blocks(&page, section);
    return text_take(&page.text);
}
