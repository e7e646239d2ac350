/* The grid of categories: tiles for one configuration, a table for several. What fails links to its
 * cause. */
#include "base/str.h"
#include "bisect/report/charts.h"
#include "bisect/report/escape.h"
#include "bisect/result/query.h"

/* A lit suite has thousands of tests; past this many, only those that fail get a tile. */
enum { MOST_TILES = 400 };

typedef struct {
    const char *css_class, *mark, *words;
} StatusStyle;

static const StatusStyle STYLES[] = {
    [CATEGORY_PASSED] = {"pass", "✓", "passed"},
    [CATEGORY_FAILED] = {"fail", "✕", "fails alone"},
    [CATEGORY_CONFLICTS] = {"conflict", "◆", "fails with others"},
    [CATEGORY_UNTRIED] = {"idle", "–", "not tried"},
    [CATEGORY_SKIPPED] = {"idle", "○", "skipped itself"},
    [CATEGORY_FILTERED] = {"idle", "⊘", "left out by the build"},
};

typedef struct {
    const char *name;
    Map categories, findings;
} Column;

typedef struct {
    Causes causes;
    VEC(Column) columns;
    StrList names;
    bool used[COUNT_OF(STYLES)];
} Grid;

static const StatusStyle *style_of(const Column *column, const char *name) {
    CategoryStatus status = category_status(&column->categories, name);
    return &STYLES[status == CATEGORY_UNSTATED ? CATEGORY_UNTRIED : status];
}

static bool fails_anywhere(const Grid *grid, const char *name) {
    vec_each (column, &grid->columns)
        if (map_get(&column->findings, name))
            return true;
    return false;
}

/* A tile shows the category's name, and a table's cell shows what became of it. */
static void put_cell(Text *out, Grid *grid, const Column *column, const char *name) {
    const StatusStyle *style = style_of(column, name);
    const FindingRefs *own = map_get(&column->findings, name);
    const Cause *cause = own ? causes_find(&grid->causes, own->items[0]) : NULL;
    const char *outcome = own ? str_or(own->items[0]->class, style->words) : style->words;
    grid->used[style - STYLES] = true;
    if (cause)
        text_printf(out, "<a href=\"#cause-%zu\"", cause->number);
    else
        text_add(out, "<span");
    markup_printf(out,
                  " class=\"cell %s\" title=\"%s: %s\"><i role=\"img\" aria-label=\"%s\">%s</i>"
                  "%s</%s>",
                  style->css_class, name, outcome, style->words, style->mark,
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
    for (size_t i = 0; i < COUNT_OF(STYLES); i++)
        if (grid->used[i])
            markup_printf(out, "<span><i class=\"%s\">%s</i> %s</span> ", STYLES[i].css_class,
                          STYLES[i].mark, STYLES[i].words);
    if (omitted)
        text_printf(out, "<span>%zu more, with no failure, are not shown</span>", omitted);
    text_add(out, "</p></section>\n");
}

void chart_grid(Text *out, const Result *result) {
    Grid grid = {.causes = causes_of(result)};
    ResultRefs parts = configurations_of(result);
    vec_each (part, &parts) {
        vec_push(&grid.columns, (Column){str_or((*part)->configuration, "?"),
                                         categories_by_name(*part), findings_by_category(*part)});
        vec_each_pointer (category, &(*part)->categories)
            strlist_add(&grid.names, str_or(category->name, ""));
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
