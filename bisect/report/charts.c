/* Draws three charts of the HTML page. The search over sets and the search along a range are SVG
 * pictures with a row for each probe. The time of each category is a table of bars. The classes
 * that they use are styled in page.css. */
#include "bisect/report/charts.h"

#include <ctype.h>
#include <math.h>

#include "base/quantity.h"
#include "base/str.h"
#include "bisect/report/document.h"
#include "bisect/report/escape.h"
#include "bisect/result/query.h"

enum { MOST_PROBES = 300, MOST_BARS = 15, LONGEST_LABEL = 26 };
/* In pixels. */
enum { WIDTH = 1080, MARGIN = 160, ROW = 16, NARROWEST_LABELLED = 8, WIDEST_COLUMN = 40 };
static const double LETTER = 5.6; /* the width of one letter of a label */

typedef struct {
    const char *css_class, *mark, *words;
} OutcomeStyle;

static OutcomeStyle style_of(const ProbeSummary *probe) {
    if (probe->outcome == OUTCOME_PASS)
        return (OutcomeStyle){"pass", "✓", "pass"};
    return probe->outcome == OUTCOME_FAIL ? (OutcomeStyle){"fail", "✕", "fail"}
                                          : (OutcomeStyle){"conflict", "?", "cannot tell"};
}

static void open_section(Text *out, const Result *result, const char *title) {
    markup_printf(out, "<section><h2>%s <span class=\"aside\">%s</span></h2>\n", title,
                  str_or(result->configuration, ""));
}

static void open_picture(Text *out, int height, const char *description) {
    text_printf(out,
                "<div class=\"picture\" tabindex=\"0\">"
                "<svg role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %d %d\">\n",
                description, WIDTH, height);
}

static void close_picture(Text *out, const char *caption, size_t omitted) {
    text_printf(out, "</svg></div>\n<p class=\"legend\">%s", caption);
    if (omitted)
        text_printf(out, " The first %s are not shown.", counted(omitted, "probe").text);
    text_add(out, "</p></section>\n");
}

typedef VEC(const ProbeSummary *) ProbeRefs;

static bool has_units(const ProbeSummary *probe) {
    return probe->units;
}

static bool has_position(const ProbeSummary *probe) {
    return probe->placed;
}

/* The last probes that a chart can draw, up to as many as it has room for. */
static ProbeRefs last_probes(const Result *result, bool (*drawn)(const ProbeSummary *),
                             size_t *omitted) {
    size_t count = 0;
    vec_each_pointer (probe, &result->probes)
        count += drawn(probe);
    *omitted = count > MOST_PROBES ? count - MOST_PROBES : 0;
    ProbeRefs probes = {0};
    size_t index = 0;
    vec_each_pointer (probe, &result->probes)
        if (drawn(probe) && index++ >= *omitted)
            vec_push(&probes, probe);
    return probes;
}

/* Opens the probe's group, with its label and what hovering over it shows. */
static void open_probe(Text *out, const ProbeSummary *probe, size_t number, int top) {
    OutcomeStyle style = style_of(probe);
    const char *candidate = str_or(probe->candidate, "");
    markup_printf(out, "<g class=\"probe %s\"><title>%s %s %s (%s)</title>", style.css_class,
                  style.words, candidate, str_or(probe->subject, ""),
                  probe->reused ? "known" : duration_show(probe->seconds).text);
    text_printf(out, "<text x=\"24\" y=\"%d\" class=\"end\">%zu</text><text x=\"32\" y=\"%d\">",
                top + ROW - 4, number, top + ROW - 4);
    markup_printf(out, "<tspan class=\"ink\">%s %s</tspan> %s</text>", style.mark, style.words,
                  *candidate ? "" : str_or(probe->stage, ""));
}

/* The names of the categories stand on end above their columns, so the longest sets the height. */
static int label_height(const Result *result) {
    size_t longest = 0;
    vec_each_pointer (category, &result->categories) {
        size_t length = strlen(str_or(category->name, ""));
        longest = length > longest ? length : longest;
    }
    return (int)(LETTER * (double)(longest < LONGEST_LABEL ? longest : LONGEST_LABEL)) + 10;
}

static void put_category_labels(Text *out, const Result *result, double column, int top) {
    Map findings = findings_by_category(result);
    size_t index = 0;
    vec_each_pointer (category, &result->categories) {
        const char *name = str_or(category->name, "");
        bool guilty = map_get(&findings, name);
        double middle = MARGIN + ((double)index++ + 0.5) * column;
        if (!guilty && column < NARROWEST_LABELLED)
            continue;
        text_printf(out, "<text transform=\"translate(%.1f %d) rotate(-90)\"", middle + 3, top - 5);
        markup_printf(out, " class=\"name%s\">%s</text>\n", guilty ? " fail ink" : "", name);
    }
    findings_by_category_free(&findings);
}

typedef struct {
    size_t first, last;
} UnitRange;

/* Reads the next range of "0-3,7" that lies below `count`, and moves *cursor past it. */
static bool next_unit_range(const char **cursor, size_t count, UnitRange *range) {
    if (!isdigit((unsigned char)**cursor))
        return false;
    char *end = NULL;
    range->first = range->last = strtoull(*cursor, &end, 10);
    if (*end == '-')
        range->last = strtoull(end + 1, &end, 10);
    *cursor = end + (*end == ',');
    if (range->last >= count)
        range->last = count - 1;
    return range->first < count && range->first <= range->last;
}

/* Fills the probe's row under the categories that it included, and closes its group. */
static void put_units(Text *out, const ProbeSummary *probe, size_t count, double column, int top) {
    text_printf(out, "<rect class=\"track\" x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>",
                MARGIN, top + 2, (double)count * column, ROW - 4);
    const char *cursor = str_or(probe->units, "");
    text_add(out, "<path class=\"ink\" d=\"");
    for (UnitRange range; next_unit_range(&cursor, count, &range);) {
        double width = (double)(range.last - range.first + 1) * column;
        text_printf(out, "M%.1f %dh%.1fv%dh-%.1fz", MARGIN + (double)range.first * column, top + 2,
                    width, ROW - 4, width);
    }
    text_add(out, "\"/></g>\n");
}

static void put_column_gaps(Text *out, size_t count, double column, int top, int bottom) {
    text_add(out, "<path class=\"gaps\" d=\"");
    for (size_t i = 1; i < count && column >= NARROWEST_LABELLED; i++)
        text_printf(out, "M%.1f %dV%d", MARGIN + (double)i * column, top, bottom);
    text_add(out, "\"/>\n");
}

void chart_set_search(Text *out, const Result *result) {
    size_t omitted = 0, count = result->categories.count;
    ProbeRefs probes = last_probes(result, has_units, &omitted);
    if (probes.count && count) {
        double column = fmin(WIDEST_COLUMN, (double)(WIDTH - MARGIN) / (double)count);
        int top = label_height(result);
        int bottom = top + ROW * (int)probes.count;
        open_section(out, result, "The search");
        open_picture(out, bottom, "What each probe included, and whether it passed");
        put_category_labels(out, result, column, top);
        for (size_t i = 0; i < probes.count; i++) {
            open_probe(out, probes.items[i], omitted + i + 1, top + ROW * (int)i);
            put_units(out, probes.items[i], count, column, top + ROW * (int)i);
        }
        put_column_gaps(out, count, column, top, bottom);
        close_picture(out, "Each row is a probe, filled under what it included.", omitted);
    }
    vec_free(&probes);
}

/* The probe's x coordinate, on an axis that runs from position 0 to position `last`. */
static double place_of(const ProbeSummary *probe, size_t last) {
    return MARGIN + (double)probe->position / (double)last * (WIDTH - MARGIN - ROW);
}

static void put_range_ends(Text *out, const SearchedRange *range) {
    const char *ends[] = {str_or(range->good, ""), str_or(range->bad, "")};
    for (int i = 0; i < 2; i++) {
        char *name = str_slice(ends[i], (size_t)short_id_length(ends[i]));
        text_printf(out, "<text y=\"12\" x=\"%d\"", i ? WIDTH - ROW : MARGIN);
        markup_printf(out, " class=\"%s\">%s</text>\n", i ? "end" : "start", name);
        free(name);
    }
}

static void put_culprit_lines(Text *out, const Result *result, const ProbeRefs *probes,
                              size_t last) {
    Map culprits = {0};
    vec_each_pointer (finding, &result->findings)
        if (finding_culprit(finding))
            map_put(&culprits, finding_culprit(finding), finding);
    /* map_put returns the old value and leaves NULL, so a culprit that was probed twice gets one
     * line. */
    vec_each (probe, probes)
        if (map_put(&culprits, str_or((*probe)->candidate, ""), NULL))
            text_printf(out, "<path class=\"culprit\" d=\"M%.1f %dv%d\"/>\n",
                        place_of(*probe, last), ROW, ROW * (int)probes->count + 4);
    map_free(&culprits, NULL);
}

void chart_history_search(Text *out, const Result *result) {
    size_t omitted = 0, last = 1;
    ProbeRefs probes = last_probes(result, has_position, &omitted);
    vec_each_pointer (probe, &result->probes)
        if (probe->position > last)
            last = probe->position;
    if (probes.count) {
        open_section(out, result, "Along the range");
        open_picture(out, ROW * ((int)probes.count + 1) + 4,
                     "Where in the range each probe lay, and whether it passed");
        if (result->range)
            put_range_ends(out, result->range);
        put_culprit_lines(out, result, &probes, last);
        for (size_t i = 0; i < probes.count; i++) {
            int top = ROW * ((int)i + 1) + 4;
            open_probe(out, probes.items[i], omitted + i + 1, top);
            text_printf(out,
                        "<rect class=\"track\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"2\"/>"
                        "<circle class=\"ink\" cx=\"%.1f\" cy=\"%d\" r=\"5\"/></g>\n",
                        MARGIN, top + ROW / 2 - 1, WIDTH - MARGIN - ROW,
                        place_of(probes.items[i], last), top + ROW / 2);
        }
        close_picture(out,
                      "Each row is a probe, with the oldest candidate on the left. "
                      "A dashed line marks an answer.",
                      omitted);
    }
    vec_free(&probes);
}

static double time_of(const Category *category) {
    return category->build_seconds + category->test_seconds;
}

static int slowest_first(const void *left, const void *right) {
    const Category *one = *(const Category *const *)left, *other = *(const Category *const *)right;
    if (time_of(one) != time_of(other))
        return time_of(one) < time_of(other) ? 1 : -1;
    return strcmp(str_or(one->name, ""), str_or(other->name, ""));
}

static void put_bar(Text *out, const Category *category, double longest) {
    double build = category->build_seconds, test = category->test_seconds;
    markup_printf(out, "<tr><th scope=\"row\"><code>%s</code></th><td>%s</td><td>%s</td>",
                  str_or(category->name, ""), build > 0 ? duration_show(build).text : "",
                  test > 0 ? duration_show(test).text : "");
    text_printf(out,
                "<td class=\"bar\"><b style=\"width:%.1f%%\"></b>"
                "<b class=\"test\" style=\"width:%.1f%%\"></b></td></tr>\n",
                99 * build / longest, 99 * test / longest);
}

void chart_time(Text *out, const Result *result) {
    VEC(const Category *) timed = {0};
    double total = 0, shown = 0;
    vec_each_pointer (category, &result->categories)
        if (time_of(category) > 0) {
            vec_push(&timed, category);
            total += time_of(category);
        }
    if (!timed.count)
        return;
    qsort(timed.items, timed.count, sizeof *timed.items, slowest_first);
    open_section(out, result, "Where the time went");
    markup_printf(
        out,
        "<table class=\"time\"><thead><tr><th scope=\"col\">%s</th>"
        "<th scope=\"col\"><b></b> build</th><th scope=\"col\"><b class=\"test\"></b> test"
        "</th><td></td></tr></thead><tbody>\n",
        unit_noun(result));
    for (size_t i = 0; i < timed.count && i < MOST_BARS; i++) {
        put_bar(out, timed.items[i], time_of(timed.items[0]));
        shown += time_of(timed.items[i]);
    }
    text_printf(out, "</tbody></table>\n<p class=\"legend\">%s in all, summed over jobs.",
                duration_show(total).text);
    if (timed.count > MOST_BARS)
        text_printf(out, " The other %zu took %s.", timed.count - MOST_BARS,
                    duration_show(total - shown).text);
    text_add(out, "</p></section>\n");
    vec_free(&timed);
}
