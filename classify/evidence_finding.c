#include "classify/evidence_finding.h"

#include <libiberty/demangle.h>

#include "base/str.h"
#include "classify/signature.h"

enum { LONGEST_MESSAGE = 1000, LONGEST_LIST = 200 };

static bool is_object(const char *target) {
    return str_ends(target, ".o") || str_ends(target, ".obj");
}

static const Class *class_in(const Rule *rule, const Setting *setting) {
    bool tool_died = setting->building && str_equal(rule->class->name, "test-crash");
    return tool_died ? class_find("compiler-crash") : rule->class;
}

static const char *stage_in(const Rule *rule, const Class *class, const Setting *setting) {
    const char *stage = rule->stage ? rule->stage : class->stage;
    if (!setting->building || !setting->target)
        return stage ? stage : setting->test_case ? "run" : NULL;
    if (str_equal(stage, "run") || str_equal(stage, "configure"))
        return stage;
    if (is_object(setting->target))
        return "compile";
    return str_equal(class->name, "compile-error") ? stage : "link";
}

static void set_rewritten(cJSON *finding, const char *key, const char *text, Matcher *matcher,
                          const char *term) {
    char *value = text ? pattern_rewrite(matcher, matcher_term(matcher, term), text) : NULL;
    json_set_text(finding, key, value);
    free(value);
}

static void set_list_of_one(cJSON *finding, const char *key, const char *text) {
    if (text)
        json_push_text(json_array_at(finding, key), text);
}

static void set_symbol(cJSON *finding, const char *symbol) {
    json_set_text(finding, "symbol", symbol);
    if (!symbol)
        return;
    const char *mangled = symbol + str_starts(symbol, "__Z"); /* Mach-O adds an underscore */
    char *bare = str_slice(mangled, strcspn(mangled, "@"));
    char *plain = str_starts(bare, "_Z") ? cplus_demangle_v3(bare, DMGL_PARAMS | DMGL_ANSI) : NULL;
    char *shown = plain ? text_shortened(plain, LONGEST_LINE) : NULL;
    json_set_text(finding, "demangled", shown ? shown : strpbrk(symbol, ":(") ? symbol : NULL);
    free(shown);
    free(plain);
    free(bare);
}

/* The source and the category, as far as CMake's name for the target shows them. */
static void set_origin(cJSON *finding, const Setting *setting, Matcher *matcher) {
    cJSON *parts = json_object();
    const char *const terms[] = {"target_source", "target_category"};
    for (size_t i = 0; setting->target && i < COUNT_OF(terms); i++) {
        Pattern *pattern = matcher_term(matcher, terms[i]);
        if (pattern_find(matcher, pattern, span_of(setting->target), 0))
            pattern_capture(matcher, pattern, span_of(setting->target), parts);
    }
    if (json_text(parts, "source")) {
        char *source =
            str_format("%s%s", json_text_or(parts, "folder", ""), json_text(parts, "source"));
        set_list_of_one(finding, "sources", source);
        free(source);
    }
    if (setting->guess_category)
        set_list_of_one(finding, "categories", json_text(parts, "category"));
    json_set_text(finding, "target", setting->target);
    cJSON_Delete(parts);
}

static void set_signature(cJSON *finding, const Class *class, Evidence *evidence, bool vague,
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
    char *signature = signature_bounded(whole.bytes);
    json_set_text(finding, "signature", signature);
    if (vague && whole.length == bare)
        json_set_flag(finding, "vague", true);
    free(signature);
    text_free(&whole);
}

static void set_key_line(cJSON *finding, const Evidence *evidence) {
    char *message = text_shortened(evidence->message, LONGEST_MESSAGE);
    json_set_text(finding, "message", message);
    free(message);
    if (evidence->line)
        json_set_number(finding, "line", (double)evidence->line);
    json_set_number(finding, "count", (double)evidence->count);
    json_set_text(finding, "excerpt", evidence->excerpt);
    json_set_text(finding, "pass", evidence->pass);
    if (evidence->frames.count)
        json_set_strings(finding, "frames", &evidence->frames);
    if (evidence->mentions.count)
        json_set_strings(finding, "mentions", &evidence->mentions);
    set_symbol(finding, json_text(evidence->captures, "symbol"));
}

static const char *tool_of(const Evidence *evidence, const Setting *setting) {
    const char *tool = json_text(evidence->captures, "tool");
    return tool ? tool : evidence->rule->tool ? evidence->rule->tool : setting->tool;
}

cJSON *finding_new(Evidence *evidence, Evidence *likeliest, const Setting *setting,
                   Matcher *matcher) {
    const Rule *rule = evidence->rule;
    const Class *class = class_in(rule, setting);
    Evidence *speaker = likeliest ? likeliest : evidence;
    bool vague = !likeliest && (rule->vague || rule->role == ROLE_SYMPTOM);
    const char *test_case = json_text(evidence->captures, "case");
    test_case = test_case ? test_case : setting->test_case;

    cJSON *finding = json_object();
    json_set_text(finding, "class", class->name);
    set_rewritten(finding, "tool", tool_of(evidence, setting), matcher, "tool_names");
    json_set_text(finding, "stage", stage_in(rule, class, setting));
    set_key_line(finding, speaker);
    set_rewritten(finding, "location", json_text(speaker->captures, "location"), matcher,
                  "location_form");
    set_signature(finding, class, speaker, vague, test_case, matcher);
    set_list_of_one(finding, "cases", test_case);
    set_origin(finding, setting, matcher);
    json_set_text(finding, "advice", class->advice);
    return finding;
}

bool finding_is(const cJSON *finding, const char *class) {
    return str_equal(json_text(finding, "class"), class);
}

static void fold(cJSON *into, const cJSON *repeat) {
    static const char *const LISTS[] = {"categories", "sources", "cases", "mentions"};
    json_set_number(into, "count", json_number(into, "count", 1) + json_number(repeat, "count", 1));
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        json_each (item, json_get(repeat, LISTS[i])) {
            cJSON *list = json_array_at(into, LISTS[i]);
            if (json_count(list) < LONGEST_LIST && !json_has_string(list, item->valuestring))
                json_push_text(list, item->valuestring);
        }
}

/* The latest finding of a class that has others, or NULL. */
static cJSON *most_dispensable(const cJSON *findings) {
    cJSON *latest = NULL;
    json_each (finding, findings)
        for (const cJSON *earlier = findings->child; earlier != finding; earlier = earlier->next)
            if (finding_is(earlier, json_text(finding, "class"))) {
                latest = finding;
                break;
            }
    return latest;
}

bool findings_add(cJSON *findings, cJSON *finding) {
    const char *signature = json_text(finding, "signature");
    json_each (known, findings)
        if (str_equal(json_text(known, "signature"), signature)) {
            fold(known, finding);
            cJSON_Delete(finding);
            return true;
        }
    json_push(findings, finding);
    if (json_count(findings) <= MOST_FINDINGS)
        return true;
    cJSON_Delete(cJSON_DetachItemViaPointer(findings, most_dispensable(findings)));
    return false;
}
