/* One cause: what it is, where it shows, whose fault it is, and how to see it again. */
#include "base/str.h"

#include <math.h>

#include "bisect/report/outline.h"

enum { LONGEST_EXCERPT = 4000, NAMES_PER_ITEM = 40 };

/* A member of Finding that is a string or a list of them, and how to show it. */
typedef struct {
    size_t offset;
    bool is_list;
    const char *label;
    BlockKind kind;
} Member;

#define MEMBER(name, label, kind)                                                                    \
    (Member) {                                                                                       \
        offsetof(Finding, name), _Generic(((Finding *)0)->name, StrList : true, char * : false),   \
            label, kind \
    }

/* Gathers strings in the order met, each once. */
typedef struct {
    StrList list;
    Map seen;
} Gathered;

static void gather(Gathered *gathered, const char *text) {
    if (text && *text && !map_put(&gathered->seen, text, gathered))
        strlist_add(&gathered->list, text);
}

static void gather_all(Gathered *gathered, const StrList *texts) {
    vec_each (text, texts)
        gather(gathered, *text);
}

static void add_gathered(Section *section, BlockKind kind, const char *label, Gathered *gathered,
                         size_t most) {
    section_take_list(section, kind, label, &gathered->list, most);
    map_free(&gathered->seen, NULL);
}

/* Shows the values that the member has in any of the cause's findings. */
static void add_member(Section *section, const Cause *cause, Member member, size_t most) {
    Gathered values = {0};
    vec_each_pointer (finding, &cause->findings) {
        const void *value = (const char *)finding + member.offset;
        if (member.is_list)
            gather_all(&values, value);
        else
            gather(&values, *(char *const *)value);
    }
    add_gathered(section, member.kind, member.label, &values, most);
}

static char *describe_kind(const Cause *cause) {
    const Finding *first = cause->findings.items[0];
    size_t repeats = 0;
    bool fresh = false;
    vec_each (finding, &cause->findings) {
        repeats += (*finding)->count;
        fresh |= ((*finding)->is_new == FLAG_TRUE);
    }
    Gathered words = {0};
    gather(&words, fresh ? "new" : NULL);
    gather(&words, first->tool);
    gather(&words, stage_name(first->stage));
    gather(&words, first->slow ? "too slow" : NULL);
    if (repeats > cause->findings.count)
        strlist_take(&words.list, str_format("%zu times", repeats));
    char *kind = words.list.count ? strlist_join(&words.list, ", ") : NULL;
    strlist_free(&words.list);
    map_free(&words.seen, NULL);
    return kind;
}

static void add_categories(Section *section, const Result *result, const Cause *cause,
                           const Detail *detail) {
    Gathered alone = {0}, together = {0};
    vec_each (finding, &cause->findings) {
        const StrList *names = &(*finding)->categories;
        if (names->count < 2 || searches_history(result)) {
            gather_all(&alone, names);
            continue;
        }
        char *set = finding_categories(*finding, result);
        gather(&together, set);
        free(set);
    }
    if (!alone.list.count && !together.list.count && isolates_categories(result))
        section_say(section, BLOCK_PROSE, "blame", "No %s is to blame.", unit_noun(result));
    add_gathered(section, BLOCK_NAMES, "fails in", &alone, detail->items * NAMES_PER_ITEM);
    add_member(section, cause, MEMBER(affected, "seen in", BLOCK_NAMES),
               detail->items * NAMES_PER_ITEM);
    add_gathered(section, BLOCK_LITERALS, "together", &together, detail->items * 2);
    add_member(section, cause, MEMBER(configuration, "on", BLOCK_NAMES), SIZE_MAX);
}

static void add_symbol(Section *section, const Finding *finding, const Detail *detail) {
    const char *mangled = finding->symbol, *plain = finding->demangled;
    if (!mangled && !plain)
        return;
    Block *block = section_say(section, BLOCK_LITERALS, "symbol", "%s", plain ? plain : mangled);
    if (plain && mangled && !str_equal(plain, mangled) &&
        !strstr(str_or(finding->message, ""), mangled))
        strlist_add(&block->items, mangled);
    section_clip(section, detail->longest);
}

/* Whether the place is in this source, however much of its path either gives. */
static bool lies_in(const char *location, const char *source) {
    const char *found = strstr(location, source);
    return found && found[strlen(source)] == ':';
}

static void add_sources(Section *section, const Cause *cause, size_t most) {
    Gathered places = {0};
    vec_each (finding, &cause->findings) {
        const char *location = str_or((*finding)->location, "");
        gather(&places, location);
        vec_each_pointer (source, &(*finding)->sources)
            if (!lies_in(location, source))
                gather(&places, source);
    }
    add_gathered(section, BLOCK_LITERALS, "source", &places, most);
}

static void add_crash(Section *section, const Finding *finding, const Detail *detail) {
    if (finding->function && finding->pass && !str_equal(finding->function, finding->symbol))
        section_say(section, BLOCK_LITERALS, "function", "%s", finding->function);
    if (finding->pass)
        section_say(section, BLOCK_LITERALS, "in pass", "%s", finding->pass);
    section_list(section, BLOCK_LITERALS, "frames", &finding->frames, detail->items);
    if (finding->frames.count)
        section_clip(section, detail->longest);
}

static void add_flakiness(Section *section, const Result *result, const Cause *cause, size_t most) {
    StrList rates = {0};
    vec_each (finding, &cause->findings) {
        const FlakeRate *flaky = (*finding)->flaky;
        if (!flaky)
            continue;
        char *names = finding_categories(*finding, result);
        strlist_take(&rates, str_format("%s failed in %zu of %s", *names ? names : "It",
                                        flaky->failures, counted(flaky->runs, "run").text));
        free(names);
    }
    section_take_list(section, BLOCK_PROSE, "flaky", &rates, most);
}

static void add_commit(Section *section, const Culprit *culprit, const Detail *detail) {
    if (culprit->subject)
        section_say(section, BLOCK_PROSE, "subject", "%s", culprit->subject);
    if (culprit->author)
        section_say(section, BLOCK_PROSE, "author", "%s", culprit->author);
    if (culprit->date)
        section_say(section, BLOCK_PROSE, "date", "%s", culprit->date);
    if (culprit->merge)
        section_say(section, BLOCK_LITERALS, "merged by", "%s", culprit->merge);
    if (culprit->pull_request)
        section_say(section, BLOCK_LITERALS, "pull request", "#%zu", culprit->pull_request);
    section_list(section, BLOCK_LITERALS, "changed", &culprit->files, detail->items * 2);
}

static void add_run(Section *section, const char *label, const PastRun *run) {
    const char *commit = run ? str_or(run->commit, "") : NULL;
    if (commit)
        section_say(section, BLOCK_PROSE, label, "%s%s%.*s", str_or(run->date, "?"),
                    *commit ? ", at " : "", short_id_length(commit), commit);
}

static void add_history(Section *section, const Finding *finding) {
    static const char *const BLAMED[] = {[BLAME_SUITE] = "the suite",
                                         [BLAME_COMPILER] = "the compiler",
                                         [BLAME_BOTH] = "the suite and the compiler together",
                                         [BLAME_DRIVER] = "the driver"};
    Blame blame = finding->regression.blame;
    add_run(section, "last good", finding->last_good);
    add_run(section, "first seen", finding->first_seen);
    if (finding->first_seen && blame < COUNT_OF(BLAMED) && BLAMED[blame])
        section_say(section, BLOCK_PROSE, "brought by", "%s", BLAMED[blame])->tone = TONE_BAD;
}

static void add_suspects(Section *section, const Regression *regression, const Detail *detail) {
    if (!regression->suspects.count)
        section_say(section, BLOCK_PROSE, "suspects", "None has anything in common with it.");
    for (size_t i = 0; i < regression->suspects.count && i < detail->items * 2; i++) {
        const Suspect *suspect = regression->suspects.items[i];
        const char *commit = str_or(suspect->commit, "?");
        Block *block = section_say(section, BLOCK_PROSE, "suspect", "%.*s (%.0f%%) %s",
                                   short_id_length(commit), commit, 100 * suspect->chance,
                                   str_or(suspect->subject, ""));
        strlist_add_all(&block->items, &suspect->reasons);
        section_clip(section, detail->longest);
    }
}

static void add_culprit(Section *section, const Result *result, const Cause *cause,
                        const Detail *detail) {
    const Finding *first = cause->findings.items[0];
    const char *culprit = finding_culprit(first);
    bool fix = result->range && result->range->find_fix;
    if (culprit)
        section_say(section, BLOCK_LITERALS, fix ? "fixed by" : "first bad", "%s", culprit)->tone =
            fix ? TONE_GOOD : TONE_BAD;
    else if (result->range && result->range->ranked_only)
        add_suspects(section, &first->regression, detail);
    else if (first->regression.already_at_good == FLAG_TRUE)
        section_say(section, BLOCK_PROSE, "first bad",
                    "Not in this range: it already fails at the good end.")
            ->tone = TONE_DOUBT;
    else
        add_member(section, cause, MEMBER(regression.candidates, "one of", BLOCK_LITERALS),
                   detail->items * 4);
    if (first->regression.culprit)
        add_commit(section, first->regression.culprit, detail);
}

static void add_logs(Section *section, const Cause *cause, size_t most) {
    Gathered logs = {0};
    vec_each (finding, &cause->findings) {
        const char *log = (*finding)->log;
        size_t line = (*finding)->line;
        /* A pasted log is long, so the line matters; a probe's log is named to be opened. */
        bool pasted = !(*finding)->reproduce;
        char *place = log && line && pasted ? str_format("%s:%zu", log, line) : str_dup(log);
        gather(&logs, place);
        free(place);
        if (!log && line)
            strlist_take(&logs.list, str_format("line %zu", line));
    }
    add_gathered(section, BLOCK_LITERALS, "log", &logs, most);
}

static void add_rules(Section *section, const Finding *finding) {
    StrList rules = {0};
    vec_each_pointer (rule, &finding->rules)
        strlist_take(&rules, str_format("%s %s (priority %zu, line %zu)", str_or(rule->name, "?"),
                                        rule->won ? "won" : "lost", rule->priority, rule->line));
    section_take_list(section, BLOCK_LITERALS, "rules", &rules, SIZE_MAX);
}

static void add_excerpt(Section *section, const Finding *finding, const Detail *detail) {
    const char *excerpt = str_or(finding->excerpt, "");
    /* Where no rule matched, the likeliest lines are all there is to go on. */
    bool unknown = str_equal(finding->class, "unknown");
    if (!*excerpt || str_equal(excerpt, finding->message) ||
        !(detail->excerpts || (unknown && !detail->page)))
        return;
    section_say(section, BLOCK_FOLDED, "excerpt", "%s", excerpt);
    section_clip(section, detail->longest > LONGEST_EXCERPT ? detail->longest : LONGEST_EXCERPT);
}

static void add_commands(Section *section, const Cause *cause, size_t most) {
    add_member(section, cause, MEMBER(narrow.kernels, "kernels", BLOCK_LITERALS), most);
    add_member(section, cause, MEMBER(narrow.call_chain, "call chain", BLOCK_LITERALS), most);
    add_member(section, cause, MEMBER(narrow.optimised_source, "optimised", BLOCK_LITERALS), most);
    add_member(section, cause, MEMBER(narrow.flags, "flags", BLOCK_NAMES), most);
    add_member(section, cause, MEMBER(narrow.bundle, "bundle", BLOCK_LITERALS), most);
    add_member(section, cause, MEMBER(narrow.reduced, "reduced", BLOCK_LITERALS), most);
    Gathered filters = {0};
    vec_each (finding, &cause->findings) {
        char *word = (*finding)->narrow.filter ? str_shell_word((*finding)->narrow.filter) : NULL;
        gather(&filters, word);
        free(word);
    }
    add_gathered(section, BLOCK_LITERALS, "passes with", &filters, most);
    if (cause->findings.items[0]->run_line)
        section_say(section, BLOCK_CODE, "sh", "%s", cause->findings.items[0]->run_line);
}

static void add_in_full(Section *section, const Result *result, const Cause *cause,
                        const Detail *detail) {
    const Finding *first = cause->findings.items[0];
    size_t most = command_is(result, "narrow") ? SIZE_MAX : detail->items;
    add_symbol(section, first, detail);
    add_crash(section, first, detail);
    add_categories(section, result, cause, detail);
    add_sources(section, cause, most);
    add_member(section, cause, MEMBER(cases, "case", BLOCK_LITERALS), most);
    if (!first->categories.count)
        add_member(section, cause, MEMBER(target, "target", BLOCK_LITERALS), most);
    add_flakiness(section, result, cause, most);
    add_history(section, first);
    add_culprit(section, result, cause, detail);
    add_member(section, cause, MEMBER(regression.evidence, "evidence", BLOCK_PROSE), SIZE_MAX);
    add_member(section, cause, MEMBER(notes, "note", BLOCK_PROSE), detail->items * 2);
    add_commands(section, cause, most);
    add_logs(section, cause, most);
    add_member(section, cause, MEMBER(reproduce, "reproduce", BLOCK_LITERALS), most);
    if (first->advice && !searches_history(result))
        section_say(section, BLOCK_PROSE, "advice", "%s", first->advice)->tone = TONE_QUIET;
    add_rules(section, first);
    add_excerpt(section, first, detail);
}

static void add_in_brief(Section *section, const Result *result, const Cause *cause,
                         const Detail *detail) {
    add_categories(section, result, cause, detail);
    if (cause->findings.items[0]->reproduce)
        add_member(section, cause, MEMBER(reproduce, "reproduce", BLOCK_LITERALS), 1);
    else
        add_logs(section, cause, 1);
}

void outline_cause(Document *document, const Result *result, const Cause *cause,
                   const Detail *detail) {
    const Finding *first = cause->findings.items[0];
    Section *section = document_add(document, TONE_BAD, "%s", str_or(first->class, "unknown"));
    section->number = cause->number;
    section->aside = describe_kind(cause);
    if (*str_or(first->message, "")) {
        section_say(section, BLOCK_QUOTE, NULL, "%s", first->message);
        section_clip(section, detail->longest);
    }
    /* What a search of its own found, or --explain asked for, is never cut short. */
    bool asked_for = searches_history(result) || command_is(result, "narrow") ||
                     first->rules.count || first->regression.blame != BLAME_NOT_ASKED;
    if (cause->number <= detail->causes || asked_for)
        add_in_full(section, result, cause, detail);
    else
        add_in_brief(section, result, cause, detail);
}
