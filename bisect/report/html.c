/* One page that needs nothing else: no script, no font and no request. Its policy forbids them too,
 * should anything ever slip past the escaping. */
#include <ctype.h>

#include "base/embed.h"
#include "base/str.h"
#include "bisect/report/charts.h"
#include "bisect/report/escape.h"
#include "bisect/report/formats.h"
#include "bisect/report/outline.h"

EMBED_TEXT(PAGE_STYLE, "bisect/report/page.css");

/* With more causes than this, each starts folded. */
enum { MOST_OPEN_CAUSES = 12 };

static const char *const TONES[] = {
    [TONE_PLAIN] = "plain", [TONE_GOOD] = "good",   [TONE_BAD] = "bad",
    [TONE_DOUBT] = "doubt", [TONE_QUIET] = "quiet",
};

static void put_link(Text *out, const char *path) {
    text_add(out, "<li><a href=\"");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_printf(out, isalnum(*at) || strchr("./_-", *at) ? "%c" : "%%%02X", *at);
    markup_printf(out, "\"><code>%s</code></a></li>", path);
}

static void put_items(Text *out, const Block *block) {
    if (block->label)
        markup_printf(out, "<dl><dt>%s</dt><dd>", block->label);
    markup_printf(out, "<ul class=\"%s %s\">", block->kind == BLOCK_NAMES ? "names" : "lines",
                  TONES[block->tone]);
    vec_each (item, &block->items) {
        if (block->kind == BLOCK_PROSE)
            markup_printf(out, "<li>%s</li>", *item);
        else if (str_equal(block->label, "log") && str_starts(*item, "./"))
            put_link(out, *item);
        else
            markup_printf(out, "<li><code>%s</code></li>", *item);
    }
    if (block->omitted)
        text_printf(out, "<li class=\"quiet\">and %zu more</li>", block->omitted);
    text_add(out, block->label ? "</ul></dd></dl>\n" : "</ul>\n");
}

static void put_code(Text *out, const Block *block) {
    bool diff = str_equal(block->label, "diff");
    char *copy = str_dup(block->items.items[0]), *cursor = copy;
    text_add(out, "<pre>");
    for (const char *line; (line = str_next_line(&cursor));) {
        if (diff && (*line == '+' || *line == '-'))
            markup_printf(out, "<span class=\"%s\">%s</span>\n", *line == '+' ? "good" : "bad",
                          line);
        else
            markup_printf(out, "%s\n", line);
    }
    text_add(out, "</pre>\n");
    free(copy);
}

/* The first column holds names, and the last what others wrote. */
static void put_table(Text *out, const Block *head, const Block *end) {
    text_add(out, "<div class=\"scroll\" tabindex=\"0\"><table><thead><tr>");
    vec_each (name, &head->items)
        markup_printf(out, "<th scope=\"col\">%s</th>", *name);
    text_add(out, "</tr></thead><tbody>\n");
    for (const Block *row = head + 1; row < end; row++) {
        markup_printf(out, "<tr><th scope=\"row\" class=\"%s\"><code>%s</code></th>",
                      TONES[row->tone], row->items.items[0]);
        for (size_t i = 1; i + 1 < row->items.count; i++)
            markup_printf(out, "<td>%s</td>", row->items.items[i]);
        markup_printf(out, "<td class=\"wide\"><code>%s</code></td></tr>\n",
                      row->items.items[row->items.count - 1]);
    }
    text_add(out, "</tbody></table></div>\n");
}

static void put_block(Text *out, const Section *section, const Block *block) {
    switch (block->kind) {
    case BLOCK_FOLDED:
        markup_printf(out, "<details class=\"excerpt\"><summary>log %s</summary>", block->label);
        put_code(out, block);
        text_add(out, "</details>\n");
        break;
    case BLOCK_CODE:
        put_code(out, block);
        break;
    case BLOCK_COLUMNS:
        put_table(out, block, section_table_end(section, block));
        break;
    case BLOCK_QUOTE: /* in the cause's summary */
    case BLOCK_ROW:
        break;
    default:
        put_items(out, block);
    }
}

static void put_aside(Text *out, const Section *section) {
    if (section->aside)
        markup_printf(out, " <span class=\"aside\">%s</span>", section->aside);
}

/* The anchor lies inside the fold, so that following a link to it unfolds the cause. */
static void put_cause(Text *out, const Section *section, bool open) {
    text_printf(out, "<details class=\"cause\"%s><summary><span class=\"number\">%zu</span>",
                open ? " open" : "", section->number);
    markup_printf(out, " <strong>%s</strong>", section->title);
    put_aside(out, section);
    vec_each (block, &section->blocks)
        if (block->kind == BLOCK_QUOTE)
            markup_printf(out, " <code class=\"key\">%s</code>", block->items.items[0]);
    text_printf(out, "</summary><div id=\"cause-%zu\">\n", section->number);
    vec_each (block, &section->blocks)
        put_block(out, section, block);
    text_add(out, "</div></details>\n");
}

static void put_section(Text *out, const Section *section) {
    markup_printf(out, "<section><h2 class=\"%s\">%s", TONES[section->tone], section->title);
    put_aside(out, section);
    text_add(out, "</h2>\n");
    vec_each (block, &section->blocks)
        put_block(out, section, block);
    text_add(out, "</section>\n");
}

static void put_sections(Text *out, const Section *first, const Section *end) {
    size_t causes = 0;
    for (const Section *section = first; section < end; section++)
        causes += section->number != 0;
    for (const Section *section = first; section < end; section++) {
        if (!section->number) {
            put_section(out, section);
            continue;
        }
        text_add(out, section->number == 1 ? "<section><h2>Causes</h2>\n" : "");
        put_cause(out, section, causes <= MOST_OPEN_CAUSES);
        text_add(out, section->number == causes ? "</section>\n" : "");
    }
}

static void put_head(Text *out, const Result *result, const Section *headline) {
    markup_printf(out,
                  "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<title>ctsbisect: %s</title>\n",
                  headline->title);
    text_printf(out, "<style>\n%s</style></head>\n<body>\n", PAGE_STYLE);
    markup_printf(out, "<header class=\"%s\"><p>ctsbisect %s</p><h1>%s</h1><p>%s</p>\n",
                  TONES[headline->tone], str_or(result->command, ""), headline->title,
                  headline->aside ? headline->aside : "");
    vec_each (block, &headline->blocks)
        put_block(out, headline, block);
    text_add(out, "</header>\n");
}

static void put_environments(Text *out, const Result *result, const ResultRefs *parts) {
    Document document = {0};
    if (parts->items[0] != result)
        outline_environment(&document, result);
    vec_each (part, parts)
        outline_environment(&document, *part);
    vec_each (section, &document)
        put_section(out, section);
    document_free(&document);
}

char *format_html(const Result *result) {
    static const Detail DETAIL = {.causes = SIZE_MAX,
                                  .items = 25,
                                  .rows = 2000,
                                  .longest = 8000,
                                  .excerpts = true,
                                  .page = true};
    Document document = outline_result(result, &DETAIL);
    ResultRefs parts = configurations_of(result);
    Text out = {0};
    put_head(&out, result, document.items);
    text_add(&out, "<main>\n");
    if (isolates_categories(result))
        chart_grid(&out, result);
    vec_each (part, &parts)
        chart_history_search(&out, *part);
    put_sections(&out, document.items + 1, document.items + document.count);
    vec_each (part, &parts)
        chart_set_search(&out, *part);
    vec_each (part, &parts)
        chart_time(&out, *part);
    put_environments(&out, result, &parts);
    markup_printf(&out, "</main>\n<footer>ctsbisect %s</footer>\n</body></html>\n",
                  str_or(result->version, ""));
    vec_free(&parts);
    document_free(&document);
    return text_take(&out);
}
