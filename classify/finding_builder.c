/* Fills in a finding from its evidence and from where in the log it was found. */
#include "classify/finding_builder.h"

#include <libiberty/demangle.h>

#include "base/str.h"
#include "classify/signature.h"

enum { LONGEST_MESSAGE = 1000, SIGNED_FRAMES = 2 };

bool target_is_object(const char *target) {
    return str_ends(target, ".o") || str_ends(target, ".obj");
}

char *test_category(const char *test, bool plain_project, Matcher *matcher) {
    if (plain_project)
        return str_dup(test);
    return term_capture(matcher, "test_category", "category", span_of(test));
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
    if (target_is_object(site->target))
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
    char *of_test = site->guess_category && site->test
                        ? test_category(site->test, site->plain_project, matcher)
                        : NULL;
    if (of_test)
        strlist_take(&finding->categories, of_test);
    if (site->target)
        finding_add_target(finding, site->target);
    captures_free(&parts);
}

/* Says where in its code the program was, as far as the log shows. */
static void add_place(Text *signature, const Evidence *evidence) {
    const Backtrace *backtrace = &evidence->backtrace;
    const char *asserting = captures_get(&evidence->captures, "function");
    if (backtrace->pass)
        text_printf(signature, " in pass %s", backtrace->pass);
    for (size_t i = 0; i < backtrace->frames.count && i < SIGNED_FRAMES; i++) {
        char *name = function_name_in(backtrace->frames.items[i]);
        text_printf(signature, i ? " from %s" : " in %s", name);
        free(name);
    }
    if (asserting && !backtrace->frames.count) {
        char *name = function_name_in(asserting);
        text_printf(signature, " in %s", name);
        free(name);
    }
}

/* An assertion in one of a compiler's headers, such as that of a cast, fails for many callers. */
static bool is_in_a_helper(const Finding *finding, const Evidence *evidence, Matcher *matcher) {
    const Backtrace *backtrace = &evidence->backtrace;
    return finding_is(finding, "compiler-crash") && (backtrace->pass || backtrace->frames.count) &&
           captures_get(&evidence->captures, "function") &&
           term_fits(matcher, "header_location", span_of(str_or(finding->location, "")));
}

static void set_signature(Finding *finding, const Class *class, Evidence *evidence, bool vague,
                          const char *test_case, Matcher *matcher) {
    const char *key = evidence_key(evidence, matcher);
    vague |= term_fits(matcher, "says_little", span_of(key));
    Text whole = {0};
    text_printf(&whole, "%s: %s", class->name, key);
    size_t bare = whole.length;
    if (vague || is_in_a_helper(finding, evidence, matcher))
        add_place(&whole, evidence);
    bool says_little_of_a_run = vague && finding->stage == STAGE_RUN && !class->blames_machine;
    if ((class->names_case || says_little_of_a_run) && test_case)
        text_printf(&whole, "%sin case %s", *key ? " " : "", test_case);
    finding->signature = signature_bounded(whole.bytes);
    finding->vague = vague && whole.length == bare;
    text_free(&whole);
}

/* A plea for a bug report says nothing, so the message says where the tool was. */
static char *describe_crash(const char *tool, const Backtrace *backtrace) {
    Text message = {0};
    text_printf(&message, "%s crashed", str_or(tool, "the compiler"));
    if (backtrace->frames.count)
        text_printf(&message, " in %s", backtrace->frames.items[0]);
    if (backtrace->activity)
        text_printf(&message, ": %s", backtrace->activity);
    return text_take(&message);
}

static char *function_of(const Evidence *evidence) {
    const char *declared =
        str_or(evidence->backtrace.function, captures_get(&evidence->captures, "function"));
    return declared ? function_name_in(declared) : NULL;
}

static void set_key_line(Finding *finding, const Evidence *evidence, Matcher *matcher) {
    char *crash =
        evidence->rule->banner ? describe_crash(finding->tool, &evidence->backtrace) : NULL;
    finding->message = text_shortened(str_or(crash, evidence->message), LONGEST_MESSAGE);
    free(crash);
    finding->line = evidence->line;
    finding->count = evidence->count;
    finding->excerpt = str_dup(evidence->excerpt);
    finding->pass = str_dup(evidence->backtrace.pass);
    finding->function = function_of(evidence);
    strlist_add_all(&finding->frames, &evidence->backtrace.frames);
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
    bool vague = !likeliest && !evidence->detailed && (rule->vague || rule->role == ROLE_SYMPTOM);
    /* A test's verdict names the test, but the site may know which of its cases was running. */
    const char *named =
        rule->frame == FRAME_TEST ? NULL : captures_get(&evidence->captures, "case");
    const char *test_case = str_or(named, site->test_case);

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
