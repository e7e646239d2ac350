/* Loads the built-in rules and the user's. Only the user's are compiled now, to refuse bad ones. */
#include "classify/rules.h"

#include "base/edited_json.h"
#include "base/embed.h"
#include "base/file.h"
#include "base/str.h"

EMBED_TEXT(TERMS_JSON, "classify/rules/terms.json");
EMBED_TEXT(TEXT_JSON, "classify/rules/text.json");
EMBED_TEXT(MACHINE_JSON, "classify/rules/machine.json");
EMBED_TEXT(PTXAS_JSON, "classify/rules/ptxas.json");
EMBED_TEXT(CRASHES_JSON, "classify/rules/crashes.json");
EMBED_TEXT(OFFLOAD_JSON, "classify/rules/offload.json");
EMBED_TEXT(LINKERS_JSON, "classify/rules/linkers.json");
EMBED_TEXT(COMPILERS_JSON, "classify/rules/compilers.json");
EMBED_TEXT(BUILDS_JSON, "classify/rules/builds.json");
EMBED_TEXT(DEVICES_JSON, "classify/rules/devices.json");
EMBED_TEXT(HARNESSES_JSON, "classify/rules/harnesses.json");
EMBED_TEXT(TESTS_JSON, "classify/rules/tests.json");
EMBED_TEXT(JIT_JSON, "classify/rules/jit.json");
EMBED_TEXT(KHRONOS_JSON, "classify/rules/khronos.json");
EMBED_TEXT(JOBS_JSON, "classify/rules/jobs.json");

static const char *const BUILT_IN[] = {TERMS_JSON,   TEXT_JSON,    MACHINE_JSON,   PTXAS_JSON,
                                       CRASHES_JSON, OFFLOAD_JSON, LINKERS_JSON,   COMPILERS_JSON,
                                       BUILDS_JSON,  DEVICES_JSON, HARNESSES_JSON, TESTS_JSON,
                                       JIT_JSON,     KHRONOS_JSON, JOBS_JSON};
static const char BUILT_IN_NAME[] = "the built-in rules";

enum { MOST_RULES = 5000, VERSION_LENGTH = 8 };

static Rule *find_rule(const Rules *rules, const char *name) {
    vec_each (rule, &rules->list)
        if (strcmp(rule->name, name) == 0)
            return rule;
    return NULL;
}

static bool add_rule(Rules *rules, const cJSON *json, const char *file, Error *error) {
    Rule rule;
    if (!rule_parse(json, file, &rule, error))
        return false;
    Rule *old = file == BUILT_IN_NAME ? NULL : find_rule(rules, rule.name);
    if (old && old->pattern.file == file)
        return fail_input(error, "%s: two rules are named \"%s\"; rename one", file, rule.name);
    if (rule.disabled && !old)
        return fail_input(error, "%s: there is no rule \"%s\" to disable; --explain shows names",
                          file, rule.name);
    if (rules->list.count == MOST_RULES)
        return fail_input(error, "%s: over the limit of %d rules", file, MOST_RULES);
    rule.order = old ? old->order : rules->list.count;
    if (old)
        *old = rule;
    else
        vec_push(&rules->list, rule);
    return true;
}

static bool add_rules(Rules *rules, const cJSON *array, const char *file, Error *error) {
    size_t position = 0;
    json_each (json, array) {
        position++;
        if (!*json_text_or(json, "name", ""))
            return fail_input(error, "%s: rule %zu must be an object with a \"name\"", file,
                              position);
        if (!add_rule(rules, json, file, error))
            return false;
    }
    return true;
}

static bool add_terms(Rules *rules, const cJSON *terms, const char *file, Error *error) {
    json_each (term, terms) {
        if (!cJSON_IsString(term))
            return fail_input(error, "%s: the term \"%s\" must be a string", file, term->string);
        matcher_define(&rules->matcher, (Pattern){term->valuestring, file, term->string, NULL});
    }
    return true;
}

static bool add_part(Rules *rules, const cJSON *part, const char *file, Error *error) {
    if (str_equal(part->string, "rules") && cJSON_IsArray(part))
        return add_rules(rules, part, file, error);
    if (str_equal(part->string, "terms") && cJSON_IsObject(part))
        return add_terms(rules, part, file, error);
    return str_equal(part->string, "comment") ||
           fail_input(error,
                      "%s: \"%s\" is out of place; write {\"rules\": [...]}, as "
                      "ctsbisect-rules(5) shows",
                      file, part->string);
}

/* Takes `document` over, which is NULL if it could not be read. */
static bool add_document(Rules *rules, cJSON *document, const char *file, Error *error) {
    if (!document)
        return false;
    json_push(rules->documents, document);
    if (cJSON_IsArray(document))
        return add_rules(rules, document, file, error);
    if (!cJSON_IsObject(document))
        return fail_input(error, "%s holds no rules; write {\"rules\": [...]}", file);
    json_each (part, document)
        if (!add_part(rules, part, file, error))
            return false;
    return true;
}

static cJSON *read_document(const char *file, Error *error) {
    Text text = {0};
    cJSON *document = file_read_text(file, MEGABYTES(1), &text, error)
                          ? edited_json_parse(text_view(&text), file, error)
                          : NULL;
    text_free(&text);
    return document;
}

static bool add_documents(Rules *rules, Error *error) {
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++)
        if (!add_document(rules, json_parse(BUILT_IN[i], BUILT_IN_NAME, error), BUILT_IN_NAME,
                          error))
            return false;
    vec_each (file, &rules->files)
        if (!add_document(rules, read_document(*file, error), *file, error))
            return false;
    return true;
}

/* A user's term may be called by any built-in rule, so then all of them are compiled. */
static bool verify(Rules *rules, Error *error) {
    bool new_terms = false;
    json_each (document, rules->documents)
        json_each (json, json_get(document, "terms")) {
            Pattern *term = matcher_term(&rules->matcher, json->string);
            if (term->file != BUILT_IN_NAME && !pattern_compile(&rules->matcher, term))
                return fail_input(error, "%s", rules->matcher.fault.message);
            new_terms |= term->file != BUILT_IN_NAME;
        }
    vec_each (rule, &rules->list) {
        if (rule->disabled)
            continue;
        if (rule->pattern.file != BUILT_IN_NAME && !rule_verify(rule, &rules->matcher, error))
            return false;
        if (new_terms && !pattern_compile(&rules->matcher, &rule->pattern))
            return fail_input(error, "%s", rules->matcher.fault.message);
    }
    return true;
}

static int compare_rules(const void *left_rule, const void *right_rule) {
    const Rule *left = left_rule, *right = right_rule;
    if (left->exclusive != right->exclusive)
        return right->exclusive - left->exclusive;
    if (left->priority != right->priority)
        return right->priority - left->priority;
    return (left->order > right->order) - (left->order < right->order);
}

static bool index_keywords(Rules *rules, Error *error) {
    qsort(rules->list.items, rules->list.count, sizeof(Rule), compare_rules);
    rules->keywordless = bitset_new(rules->list.count);
    size_t total = 0;
    vec_each (rule, &rules->list) {
        size_t index = (size_t)(rule - rules->list.items);
        const cJSON *keywords = json_get(rule->json, "keywords");
        if (rule->disabled)
            continue;
        if ((total += json_count(keywords)) > MOST_KEYWORDS)
            return fail_input(error, "the rules are over the limit of %d keywords", MOST_KEYWORDS);
        json_each (keyword, keywords)
            keyword_index_add(rules->keywords, keyword->valuestring, index);
        if (json_first(keywords))
            continue;
        bitset_add(rules->keywordless, index);
        rules->tries_every_line |=
            rule->role != ROLE_TEXT || rule->frame != FRAME_NONE || rule->quotes;
    }
    return true;
}

static Digest built_in_version(void) {
    Digester digester = {0};
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++)
        DIGEST_ADD(&digester, key_text(BUILT_IN[i]));
    Digest version = digester_finish(&digester);
    version.hex[VERSION_LENGTH] = '\0';
    return version;
}

Rules *rules_load(const StrList *files, Error *error) {
    Rules *rules = mem_alloc(1, sizeof *rules);
    matcher_init(&rules->matcher);
    rules->keywords = keyword_index_new();
    rules->documents = json_array();
    rules->version = built_in_version();
    if (files)
        strlist_add_all(&rules->files, files);
    if (add_documents(rules, error) && verify(rules, error) && index_keywords(rules, error))
        return rules;
    rules_free(rules);
    return NULL;
}

Digest rules_digest(const Rules *rules) {
    /* The journals of 0.1.0 have this in their keys. It was the digest of its built-in rules. */
    Digest digest = {"d0220b6a66c9739252f1"};
    size_t index = 0;
    json_each (document, rules->documents) {
        if (index++ < COUNT_OF(BUILT_IN))
            continue;
        char *text = json_line(document);
        digest = DIGEST(key_text(digest.hex), key_text(text));
        free(text);
    }
    return digest;
}

const char *rules_version(const Rules *rules) {
    return rules->version.hex;
}

void rules_free(Rules *rules) {
    if (!rules)
        return;
    vec_each (rule, &rules->list)
        rule_free(rule);
    vec_free(&rules->list);
    matcher_free(&rules->matcher);
    keyword_index_free(rules->keywords);
    free(rules->keywordless);
    cJSON_Delete(rules->documents);
    strlist_free(&rules->files);
    free(rules);
}
