/* `history` as one page, with a grid of failures against runs. Like the page of a result, it has no
 * script and makes no request, and its policy forbids both. */
#include "base/embed.h"
#include "base/str.h"
#include "bisect/nightly/overview_formats.h"
#include "bisect/nightly/overview_words.h"
#include "bisect/report/escape.h"
#include "bisect/result/query.h"

EMBED_TEXT(SHARED_STYLE, "bisect/report/page.css");
EMBED_TEXT(GRID_STYLE, "bisect/nightly/overview.css");

enum { MOST_OF_A_STANDING = 100, MOST_CHANGES = 30, FEW_NIGHTS = 28 };

/* By Seen, so that no cell speaks by its colour alone. */
static const char *const SYMBOLS[SEEN_COUNT] = {"", "?", "", "s", "&times;", "~", "&times;"};
static const char *const TONES[STANDING_COUNT] = {NULL, "bad", "doubt", "plain", "quiet", "good"};

/* A column of the grid: one run, or the shards of one. */
typedef struct {
    const PastRun *shown;
    bool compiler_changed, driver_changed;
    StrList changes;
} Night;

/* One configuration's section. */
typedef struct {
    Text *out;
    const OverviewPart *part;
    size_t number;
    VEC(Night) nights;
    VEC(const OverviewFailure *) failures; /* those that are shown */
    size_t rows[STANDING_COUNT];           /* how many there would be without a limit */
} Sheet;

static void put_dates(const Sheet *sheet) {
    text_add(sheet->out, "<tr><th scope=\"row\"></th>");
    vec_each (night, &sheet->nights) {
        const PastRun *run = night->shown;
        const char *commit = str_or(run->commit, "");
        char *title = str_format("%s %.*s", run->date, short_id_length(commit), commit);
        char *day = str_format("%.*s", DAY_LENGTH, run->date);
        markup_printf(sheet->out, "<th scope=\"col\" title=\"%s\"><span>%s</span></th>", title,
                      strchr(day, '-') ? strchr(day, '-') + 1 : day);
        free(day);
        free(title);
    }
    text_add(sheet->out, "</tr>\n");
}

static bool is_marked(const Night *night, bool of_compiler) {
    return of_compiler ? night->compiler_changed : night->driver_changed;
}

/* A row with no mark is left out, or its label would read as a statement. */
static void put_marks(const Sheet *sheet, bool of_compiler) {
    bool marked = false;
    vec_each (night, &sheet->nights)
        marked |= is_marked(night, of_compiler);
    if (!marked)
        return;
    const char *what = of_compiler ? "compiler" : "driver";
    markup_printf(sheet->out, "<tr class=\"%s\"><th scope=\"row\">%s changed</th>", what, what);
    vec_each (night, &sheet->nights) {
        char *title = strlist_join(&night->changes, " ");
        if (is_marked(night, of_compiler))
            markup_printf(sheet->out, "<td title=\"%s\">&#9660;</td>", title);
        else
            text_add(sheet->out, "<td></td>");
        free(title);
    }
    text_add(sheet->out, "</tr>\n");
}

static bool starts_standing(const Sheet *sheet, size_t row) {
    return !row || sheet->failures.items[row]->standing != sheet->failures.items[row - 1]->standing;
}

static void put_row(const Sheet *sheet, size_t row) {
    const OverviewFailure *failure = sheet->failures.items[row];
    char *place = words_for_place(failure);
    if (starts_standing(sheet, row))
        text_printf(sheet->out,
                    "%s<tr><th scope=\"rowgroup\" colspan=\"%zu\"><span>%s</span></th></tr>\n",
                    row ? "</tbody><tbody>" : "", sheet->nights.count + 1,
                    STANDING_HEADINGS[failure->standing]);
    text_printf(sheet->out, "<tr><th scope=\"row\"><a href=\"#failure-%zu-%zu\"", sheet->number,
                row);
    markup_printf(sheet->out, " title=\"%s\">%s</a></th>", str_or(failure->finding.message, place),
                  place);
    for (const char *letter = failure->recent; *letter; letter++) {
        size_t seen = strcspn(SEEN_LETTERS, (char[]){*letter, '\0'});
        text_printf(sheet->out, "<td class=\"s%zu\" title=\"%s\">%s</td>", seen,
                    SEEN_MEANINGS[seen], SYMBOLS[seen]);
    }
    text_add(sheet->out, "</tr>\n");
    free(place);
}

static void put_grid(const Sheet *sheet) {
    text_printf(sheet->out, "<div class=\"nights%s\" tabindex=\"0\"><table><thead>\n",
                sheet->nights.count <= FEW_NIGHTS ? " few" : "");
    put_dates(sheet);
    put_marks(sheet, true);
    put_marks(sheet, false);
    text_add(sheet->out, "</thead><tbody>\n");
    for (size_t row = 0; row < sheet->failures.count; row++)
        put_row(sheet, row);
    text_add(sheet->out, "</tbody></table></div>\n<p class=\"legend\">");
    for (size_t seen = SEEN_COUNT; seen--;)
        text_printf(sheet->out, "<span><i class=\"s%zu\">%s</i>%s</span> ", seen, SYMBOLS[seen],
                    SEEN_MEANINGS[seen]);
    if (sheet->nights.items[0].shown != &sheet->part->runs[0]->shown)
        text_printf(sheet->out, "The grid shows the latest %zu nights.", sheet->nights.count);
    text_add(sheet->out, "</p>\n");
}

static void put_details(const Sheet *sheet, size_t row) {
    const OverviewFailure *failure = sheet->failures.items[row];
    const Finding *finding = &failure->finding;
    char *place = words_for_place(failure), *dates = words_for_dates(failure),
         *cause = words_for_cause(failure), *others = words_for_others(failure);
    if (starts_standing(sheet, row)) {
        size_t count = sheet->rows[failure->standing];
        text_printf(sheet->out, "<h3 class=\"%s\">%s", TONES[failure->standing],
                    STANDING_HEADINGS[failure->standing]);
        if (count > MOST_OF_A_STANDING)
            text_printf(sheet->out, " <span class=\"aside\">the latest %d of %zu</span>",
                        MOST_OF_A_STANDING, count);
        text_add(sheet->out, "</h3>\n");
    }
    text_printf(sheet->out, "<article id=\"failure-%zu-%zu\">", sheet->number, row);
    markup_printf(sheet->out, "<p><strong>%s</strong> <span class=\"aside\">%s</span></p>", place,
                  str_or(finding->class, ""));
    if (finding->message)
        markup_printf(sheet->out, "<code class=\"key\">%s</code>", finding->message);
    if (others)
        markup_printf(sheet->out, "<p>%s</p>", others);
    markup_printf(sheet->out, "<p>%s</p><p>%s</p>", dates, str_or(cause, ""));
    if (finding->narrow.bundle)
        markup_printf(sheet->out, "<p>Its bundle is <code>%s</code></p>", finding->narrow.bundle);
    text_add(sheet->out, "</article>\n");
    free(others);
    free(cause);
    free(dates);
    free(place);
}

static void put_changes(const Sheet *sheet) {
    size_t shown = 0;
    for (size_t run = sheet->part->run_count; run-- && shown < MOST_CHANGES;)
        vec_each (change, &sheet->part->runs[run]->changes) {
            char *day = str_format("%.*s", DAY_LENGTH, sheet->part->runs[run]->shown.date);
            text_add(sheet->out, shown++ ? "" : "<h3>Latest changes</h3>\n");
            markup_printf(sheet->out, "<dl class=\"changes\"><dt>%s</dt><dd>%s</dd></dl>\n", day,
                          *change);
            free(day);
        }
}

static void gather_nights(Sheet *sheet) {
    OverviewRun *const *runs = sheet->part->runs;
    size_t count = sheet->part->run_count;
    for (size_t i = 0; i < count; i++) {
        if (runs[i]->night + RECENT_NIGHTS <= runs[count - 1]->night)
            continue;
        if (!sheet->nights.count || runs[i]->night != runs[i - 1]->night)
            vec_push(&sheet->nights, (Night){.shown = &runs[i]->shown});
        Night *night = &sheet->nights.items[sheet->nights.count - 1];
        night->compiler_changed |= runs[i]->compiler_changed;
        night->driver_changed |= runs[i]->driver_changed;
        vec_each (change, &runs[i]->changes)
            strlist_add_once(&night->changes, *change);
    }
}

static void put_part(Text *out, const OverviewPart *part, size_t number) {
    Sheet sheet = {out, part, .number = number};
    gather_nights(&sheet);
    for (size_t i = 0; i < part->failure_count; i++)
        if (!part->failures[i]->folded &&
            sheet.rows[part->failures[i]->standing]++ < MOST_OF_A_STANDING)
            vec_push(&sheet.failures, part->failures[i]);
    char *summary = words_for_part(part);
    markup_printf(out, "<section><h2>%s <span class=\"aside\">%s</span></h2>\n", part->name,
                  summary);
    put_grid(&sheet);
    for (size_t row = 0; row < sheet.failures.count; row++)
        put_details(&sheet, row);
    put_changes(&sheet);
    text_add(out, "</section>\n");
    free(summary);
    vec_each (night, &sheet.nights)
        strlist_free(&night->changes);
    vec_free(&sheet.nights);
    vec_free(&sheet.failures);
}

static void put_head(Text *out, const OverviewParts *parts) {
    size_t failing = 0, flaky = 0;
    vec_each (part, parts) {
        failing += count_standing(part, STANDING_FAILING);
        flaky += count_standing(part, STANDING_FLAKY);
    }
    char *headline = !parts->count      ? str_dup("No run has been recorded yet")
                     : failing && flaky ? str_format("%zu failing, and %zu flaky", failing, flaky)
                     : failing          ? str_format("%zu failing", failing)
                     : flaky            ? str_format("%zu flaky", flaky)
                                        : str_dup("Nothing fails unexpectedly");
    text_printf(out,
                "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" "
                "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                "<title>ctsbisect history: %s</title>\n<style>\n%s%s</style></head>\n<body>\n"
                "<header class=\"%s\"><p>ctsbisect history</p><h1>%s</h1></header>\n",
                headline, SHARED_STYLE, GRID_STYLE,
                failing ? "bad"
                : flaky ? "doubt"
                        : "good",
                headline);
    free(headline);
}

char *overview_page(const Overview *overview) {
    OverviewParts parts = overview_parts(overview);
    Text out = {0};
    put_head(&out, &parts);
    text_add(&out, "<main>\n");
    vec_each (part, &parts)
        put_part(&out, part, (size_t)(part - parts.items));
    markup_printf(&out, "</main>\n<footer>ctsbisect %s</footer>\n</body></html>\n",
                  overview->version);
    vec_free(&parts);
    return text_take(&out);
}
