/* Fills in a finding from its evidence and from where in the log it was found. */
#include "classify/finding_builder.h"

#include <libiberty/demangle.h>

#include "base/str.h"
#include "classify/signature.h"

enum { LONGEST_MESSAGE = 1000, LONGEST_LIST = 200 };

static bool is_object(const char *target) {
    return str_ends(target, ".o") || str_ends(target, ".obj");
}

static const Class *class_in(const Rule *rule, const FailureSite *site) {
    bool tool_died = site->building && str_equal(rule->class->name, "test-crash");
    return tool_died ? class_find("compiler-crash") : rule->class;
}

static Stage stage_in(const Rule *rule, const Class *class, const FailureSite *site) {
    Stage stage = rule->stage ? rule->stage : class->stage;
    if (!site->building || !site->target)
        return stage ? stage : site->test_case ? STAGE_RUN : STAGE_UNKNOWN;
    if (stage == STAGE_RUN || stage == STAGE_CONFIGURE)
        return stage;
    if (is_object(site->target))
        return STAGE_COMPILE;
    return str_equal(class->name, "compile-error") ? stage : STAGE_LINK;
}

static char *rewritten(const char *text, Matcher *matcher, const char *term) {
    return text ? pattern_rewrite(matcher, matcher_term(matcher, term), text) : NULL;
}

static char *demangled(const char *symbol) {
    const char *mangled = symbol + str_starts(symbol, "__Z"); /* Mach-O adds an underscore */
    char *bare = str_slice(mangled, strcspn(mangled, "@"));
    char *plain = str_starts(bare, "_Z") ? cplus_demangle_v3(bare, DMGL_PARAMS | DMGL_ANSI) : NULL;
    char *shown = plain ? text_shortened(plain, LONGEST_LINE) : NULL;
    free(plain);
    free(bare);
    return shown ? shown : strpbrk(symbol, ":(") ? str_dup(symbol) : NULL;
}

/* The source and the category, as far as CMake's name for the target shows them. */
static void set_origin(Finding *finding, const FailureSite *site, Matcher *matcher) {
    Captures parts = {0};
    const char *const terms[] = {"target_source", "target_category"};
    for (size_t i = 0; site->target && i < COUNT_OF(terms); i++) {
        Pattern *pattern = matcher_term(matcher, terms[i]);
        if (pattern_find(matcher, pattern, span_of(site->target), 0))
            pattern_capture(matcher, pattern, span_of(site->target), &parts);
    }
    const char *source = captures_get(&parts, "source");
    if (source)
        strlist_take(&finding->sources,
                     str_format("%s%s", captures_get_or(&parts, "folder", ""), source));
    if (site->guess_category && captures_get(&parts, "category"))
        strlist_add(&finding->categories, captures_get(&parts, "category"));
    finding->target = str_dup(site->target);
    captures_free(&parts);
}

static void set_signature(Finding *finding, const Class *class, Evidence *evidence, bool vague,
                          const char *test_case, Matcher *matcher) {
    Text whole = {0};
    text_printf(&whole, "%s: %s", class->name, evidence_key(evidence, matcher));
    size_t bare = whole.length;
    if (vague && evidence->frames.count)
        text_printf(&whole, " in %s", evidence->frames.items[0]);
    else if (vague && evidence->pass)
        text_printf(&whole, " in pass %s", evidence->pass);
    if (class->names_case && test_case)
        text_printf(&whole, " in case %s", test_case);
    finding->signature = signature_bounded(whole.bytes);
    finding->vague = vague && whole.length == bare;
    text_free(&whole);
}

static void set_key_line(Finding *finding, const Evidence *evidence, Matcher *matcher) {
    finding->message = text_shortened(evidence->message, LONGEST_MESSAGE);
    finding->line = evidence->line;
    finding->count = evidence->count;
    finding->excerpt = str_dup(evidence->excerpt);
    finding->pass = str_dup(evidence->pass);
    finding->function = str_dup(evidence->function);
    strlist_add_all(&finding->frames, &evidence->frames);
    strlist_add_all(&finding->mentions, &evidence->mentions);
    finding->symbol = str_dup(captures_get(&evidence->captures, "symbol"));
    finding->demangled = finding->symbol ? demangled(finding->symbol) : NULL;
    finding->location =
        rewritten(captures_get(&evidence->captures, "location"), matcher, "location_form");
}

static const char *tool_of(const Evidence *evidence, const FailureSite *site) {
    return captures_get_or(&evidence->captures, "tool",
                           evidence->rule->tool ? evidence->rule->tool : site->tool);
}

Finding *finding_from_evidence(Evidence *evidence, Evidence *likeliest, const FailureSite *site,
                               Matcher *matcher) {
    const Rule *rule = evidence->rule;
    const Class *class = class_in(rule, site);
    Evidence *key_line = likeliest ? likeliest : evidence;
    bool vague = !likeliest && (rule->vague || rule->role == ROLE_SYMPTOM);
    const char *test_case = captures_get_or(&evidence->captures, "case", site->test_case);

    Finding *finding = finding_new();
    finding->class = str_dup(class->name);
    finding->tool = rewritten(tool_of(evidence, site), matcher, "tool_names");
    finding->stage = stage_in(rule, class, site);
    finding->advice = str_dup(class->advice);
    set_key_line(finding, key_line, matcher);
    set_signature(finding, class, key_line, vague, test_case, matcher);
    if (test_case)
        strlist_add(&finding->cases, test_case);
    set_origin(finding, site, matcher);
    return finding;
}

static void add_new_items(StrList *list, const StrList *more) {
    vec_each (item, more)
        if (list->count < LONGEST_LIST)
            strlist_add_once(list, *item);
}

static void add_repeat(Finding *known, const Finding *repeat) {
    known->count += repeat->count;
    add_new_items(&known->categories, &repeat->categories);
    add_new_items(&known->sources, &repeat->sources);
    add_new_items(&known->cases, &repeat->cases);
    add_new_items(&known->mentions, &repeat->mentions);
}

/* Drops the latest finding of a class that has others, so that every class keeps one. */
static void drop_one(Findings *findings) {
    for (size_t last = findings->count - 1; last > 0; last--)
        for (size_t earlier = 0; earlier < last; earlier++)
            if (finding_is(findings->items[earlier], findings->items[last]->class)) {
                finding_free(findings->items[last]);
                vec_remove(findings, last);
                return;
            }
}

bool findings_merge(Findings *findings, Finding *finding) {
    vec_each_pointer (known, findings)
        if (str_equal(known->signature, finding->signature)) {
            add_repeat(known, finding);
            finding_free(finding);
            return true;
        }
    vec_push(findings, finding);
    if (findings->count <= MOST_FINDINGS)
        return true;
    drop_one(findings);
    return false;
}
