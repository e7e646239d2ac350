/* The grid of categories: tiles for one configuration, a table for several. What fails links to its
 * cause. */
#include "base/str.h"
#include "bisect/report/charts.h"
#include "bisect/report/escape.h"
#include "bisect/result/reading.h"

/* A lit suite has thousands of tests; past this many, only those that fail get a tile. */
enum { MOST_TILES = 400 };

typedef struct {
    const char *status, *style, *mark, *words;
} Look;

static const Look LOOKS[] = {
    {"passed", "pass", "✓", "passed"},
    {"failed", "fail", "✕", "fails alone"},
    {"conflicts", "conflict", "◆", "fails with others"},
    {"filtered", "idle", "⊘", "left out by the build"},
    {"untried", "idle", "–", "not tried"},
};

typedef struct {
    const char *name;
    Map categories, findings;
} Column;

typedef struct {
    Causes causes;
    VEC(Column) columns;
    StrList names;
    bool used[COUNT_OF(LOOKS)];
} Grid;

static const Look *look_of(const Column *column, const char *name) {
    const char *status = json_text(map_get(&column->categories, name), "status");
    const Look *look = LOOKS;
    while (look + 1 < LOOKS + COUNT_OF(LOOKS) && !str_equal(look->status, status))
        look++;
    return look;
}

static bool fails_anywhere(const Grid *grid, const char *name) {
    vec_each (column, &grid->columns)
        if (map_get(&column->findings, name))
            return true;
    return false;
}

/* A tile shows the category's name; a table's cell, what became of it. */
static void put_cell(Text *out, Grid *grid, const Column *column, const char *name) {
    const Look *look = look_of(column, name);
    const JsonList *own = map_get(&column->findings, name);
    const Cause *cause = own ? causes_find(&grid->causes, own->items[0]) : NULL;
    const char *outcome = own ? json_text_or(own->items[0], "class", look->words) : look->words;
    grid->used[look - LOOKS] = true;
    if (cause)
        text_printf(out, "<a href=\"#cause-%zu\"", cause->number);
    else
        text_add(out, "<span");
    markup_printf(out,
                  " class=\"cell %s\" title=\"%s: %s\"><i role=\"img\" aria-label=\"%s\">%s</i>"
                  "%s</%s>",
                  look->style, name, outcome, look->words, look->mark,
                  grid->columns.count > 1 ? outcome : name, cause ? "a" : "span");
}

static void put_line(Text *out, Grid *grid, const char *name) {
    bool table = grid->columns.count > 1;
    if (table)
        markup_printf(out, "<tr><th scope=\"row\"><code>%s</code></th>", name);
    vec_each (column, &grid->columns) {
        text_add(out, table ? "<td>" : "<li>");
        put_cell(out, grid, column, name);
        text_add(out, table ? "</td>" : "</li>");
    }
    text_add(out, table ? "</tr>\n" : "\n");
}

/* Failures first. Returns how many categories it left out. */
static size_t put_lines(Text *out, Grid *grid) {
    size_t shown = 0;
    vec_each (name, &grid->names)
        if (fails_anywhere(grid, *name)) {
            put_line(out, grid, *name);
            shown++;
        }
    vec_each (name, &grid->names)
        if (shown < MOST_TILES && !fails_anywhere(grid, *name)) {
            put_line(out, grid, *name);
            shown++;
        }
    return grid->names.count - shown;
}

static void put_grid(Text *out, Grid *grid, const char *noun) {
    bool table = grid->columns.count > 1;
    markup_printf(out, "<section id=\"grid\"><h2>Each %s</h2>\n", noun);
    if (table) {
        markup_printf(out,
                      "<div class=\"scroll\" tabindex=\"0\"><table class=\"grid\"><thead><tr>"
                      "<th scope=\"col\">%s</th>",
                      noun);
        vec_each (column, &grid->columns)
            markup_printf(out, "<th scope=\"col\">%s</th>", column->name);
    }
    text_add(out, table ? "</tr></thead><tbody>\n" : "<ul class=\"tiles\">\n");
    size_t omitted = put_lines(out, grid);
    text_add(out, table ? "</tbody></table></div>\n" : "</ul>\n");
    text_add(out, "<p class=\"legend\">");
    for (size_t i = 0; i < COUNT_OF(LOOKS); i++)
        if (grid->used[i])
            markup_printf(out, "<span><i class=\"%s\">%s</i> %s</span> ", LOOKS[i].style,
                          LOOKS[i].mark, LOOKS[i].words);
    if (omitted)
        text_printf(out, "<span>%zu more, with no failure, are not shown</span>", omitted);
    text_add(out, "</p></section>\n");
}

void chart_grid(Text *out, const cJSON *result) {
    Grid grid = {.causes = causes_of(result)};
    JsonList parts = configurations_of(result);
    vec_each (part, &parts) {
        vec_push(&grid.columns, (Column){json_text_or(*part, "configuration", "?"),
                                         categories_by_name(*part), findings_by_category(*part)});
        json_each (category, json_get(*part, "categories"))
            strlist_add(&grid.names, json_text_or(category, "name", ""));
    }
    strlist_sort(&grid.names);
    if (grid.names.count)
        put_grid(out, &grid, unit_noun(parts.items[0]));
    vec_each (column, &grid.columns) {
        map_free(&column->categories, NULL);
        findings_by_category_free(&column->findings);
    }
    vec_free(&grid.columns);
    vec_free(&parts);
    strlist_free(&grid.names);
    causes_free(&grid.causes);
}
