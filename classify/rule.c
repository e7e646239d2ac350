/* Reads one rule from its JSON, and refuses a faulty one with a message that says why. */
#include "classify/rule.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/str.h"
#include "classify/keyword_index.h"

enum { DEFAULT_PRIORITY = 100, HIGHEST_PRIORITY = 1000, DEFAULT_NEXT_LINES = 12 };
enum { FLAG = cJSON_True | cJSON_False };

typedef struct {
    const char *name;
    int types;
} Member;

static const Member MEMBERS[] = {
    {"name", cJSON_String},
    {"class", cJSON_String},
    {"priority", cJSON_Number},
    {"keywords", cJSON_Array},
    {"pattern", cJSON_String},
    {"example", cJSON_String},
    {"role", cJSON_String},
    {"signature", cJSON_String},
    {"tool", cJSON_String},
    {"before", cJSON_String},
    {"next", cJSON_String},
    {"lines", cJSON_Number},
    {"stage", cJSON_String},
    {"frame", cJSON_String},
    {"comment", cJSON_String},
    {"exclusive", FLAG},
    {"quotes", FLAG},
    {"header", FLAG},
    {"keeps_class", FLAG},
    {"banner", FLAG},
    {"vague", FLAG},
    {"disabled", FLAG},
};
static const char *const ROLES[] = {"cause", "symptom", "hint", "text", NULL};
static const char *const FRAMES[] = {
    "none", "edge",     "test",   "expected",    "test-end", "break",       "end",    "run",
    "case", "case-end", "passed", "case-passed", "program",  "program-end", "listed", NULL};
static const char *const STAGES[] = {"configure", "compile", "link", "run", NULL};

static bool refuse(const Rule *rule, Error *error, const char *format, ...) PRINTF_LIKE(3);
static bool refuse(const Rule *rule, Error *error, const char *format, ...) {
    char why[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    return fail_input(error, "%s: \"%s\": %s", rule->pattern.file, rule->name, why);
}

/* Takes `choices` over. */
static bool refuse_choice(const Rule *rule, const char *what, const char *typed, StrList choices,
                          Error *error) {
    const char *closest = strlist_closest(&choices, typed);
    char *all = strlist_join(&choices, ", ");
    if (closest)
        refuse(rule, error, "no %s \"%s\"; did you mean \"%s\"?", what, typed, closest);
    else
        refuse(rule, error, "no %s \"%s\"; there are %s", what, typed, all);
    free(all);
    strlist_free(&choices);
    return false;
}

static const char *type_name(int types) {
    return types == cJSON_String   ? "a string"
           : types == cJSON_Number ? "a number"
           : types == cJSON_Array  ? "an array of strings"
                                   : "true or false";
}

static bool check_member(const Rule *rule, const cJSON *member, Error *error) {
    if (json_get(rule->json, member->string) != member)
        return refuse(rule, error, "\"%s\" is given twice", member->string);
    for (const Member *known = MEMBERS; known < MEMBERS + COUNT_OF(MEMBERS); known++)
        if (str_equal(known->name, member->string))
            return member->type & known->types ||
                   refuse(rule, error, "\"%s\" must be %s", known->name, type_name(known->types));
    StrList names = {0};
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++)
        strlist_add(&names, MEMBERS[i].name);
    return refuse_choice(rule, "member", member->string, names, error);
}

/* As the tables spell their words: in lower case, with no spaces around. */
static char *folded(const char *typed) {
    char *word = str_dup(typed);
    str_set(&word, str_dup(str_trim(word)));
    for (char *at = word; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return word;
}

/* The index of the member's value; 0 if it is absent, and -1 if it is refused. */
static int parse_choice(const Rule *rule, const char *key, const char *const *choices,
                        Error *error) {
    const char *typed = json_text_or(rule->json, key, choices[0]);
    char *word = folded(typed);
    int index = 0;
    while (choices[index] && !str_equal(choices[index], word))
        index++;
    free(word);
    if (choices[index])
        return index;
    StrList names = {0};
    for (; *choices; choices++)
        strlist_add(&names, *choices);
    refuse_choice(rule, key, typed, names, error);
    return -1;
}

static bool parse_choices(Rule *rule, Error *error) {
    int role = parse_choice(rule, "role", ROLES, error);
    int frame = parse_choice(rule, "frame", FRAMES, error);
    int stage = parse_choice(rule, "stage", STAGES, error);
    if (role < 0 || frame < 0 || stage < 0)
        return false;
    rule->stage = json_get(rule->json, "stage") ? stage_named(STAGES[stage]) : STAGE_UNKNOWN;
    rule->role = (Role)role;
    rule->frame = (Frame)frame;
    rule->exclusive |= rule->role == ROLE_TEXT || rule->frame != FRAME_NONE;
    const char *class = json_text(rule->json, "class");
    char *word = class ? folded(class) : NULL;
    rule->class = class_find(word);
    free(word);
    if (class && !rule->class)
        return refuse_choice(rule, "class", class, class_names(), error);
    if (class && rule->role == ROLE_TEXT)
        return refuse(rule, error, "the role \"text\" takes no \"class\"");
    return class || rule->role >= ROLE_HINT || refuse(rule, error, "it needs a \"class\"");
}

static bool parse_numbers(Rule *rule, Error *error) {
    double priority = json_number(rule->json, "priority", DEFAULT_PRIORITY);
    double lines = json_number(rule->json, "lines", DEFAULT_NEXT_LINES);
    if (!(priority >= 0 && priority <= HIGHEST_PRIORITY) || priority != (int)priority)
        return refuse(rule, error, "\"priority\" must be a whole number from 0 to %d",
                      HIGHEST_PRIORITY);
    if (!(lines >= 1 && lines <= MOST_NEXT_LINES) || lines != (int)lines)
        return refuse(rule, error, "\"lines\" must be a whole number from 1 to %d",
                      MOST_NEXT_LINES);
    rule->priority = (int)priority;
    rule->lines = (size_t)lines;
    return true;
}

static bool check_patterns(const Rule *rule, Error *error) {
    if (!rule->pattern.source || !*rule->pattern.source)
        return refuse(rule, error, "it needs a \"pattern\"");
    if (rule->quotes && !rule->next.source)
        return refuse(rule, error, "\"%s\" needs a \"next\" that matches the lines below it",
                      rule->header ? "header" : "quotes");
    json_each (keyword, json_get(rule->json, "keywords"))
        if (!cJSON_IsString(keyword) || strlen(keyword->valuestring) < SHORTEST_KEYWORD)
            return refuse(rule, error, "each keyword must be a string of %d bytes or more",
                          SHORTEST_KEYWORD);
    return true;
}

bool rule_parse(const cJSON *json, const char *file, Rule *rule, Error *error) {
    const char *name = json_text(json, "name");
    *rule = (Rule){.json = json,
                   .name = name,
                   .tool = json_text(json, "tool"),
                   .signature = json_text(json, "signature"),
                   .exclusive = json_flag(json, "exclusive"),
                   .quotes = json_flag(json, "quotes") || json_flag(json, "header"),
                   .header = json_flag(json, "header"),
                   .keeps_class = json_flag(json, "keeps_class"),
                   .banner = json_flag(json, "banner"),
                   .vague = json_flag(json, "vague"),
                   .disabled = json_flag(json, "disabled"),
                   .pattern = {json_text(json, "pattern"), file, name, NULL},
                   .before = {json_text(json, "before"), file, name, NULL},
                   .next = {json_text(json, "next"), file, name, NULL}};
    json_each (member, json)
        if (!check_member(rule, member, error))
            return false;
    return rule->disabled || (parse_choices(rule, error) && parse_numbers(rule, error) &&
                              check_patterns(rule, error));
}

static bool verify_signature(const Rule *rule, Error *error) {
    bool sound = true;
    for (const char *at = rule->signature; sound && at && (at = strstr(at, "${"));) {
        at += strlen("${");
        size_t length = strcspn(at, "}");
        char *name = str_slice(at, length);
        sound = (at[length] && (pattern_has_group(&rule->pattern, name) ||
                                pattern_has_group(&rule->before, name) ||
                                pattern_has_group(&rule->next, name))) ||
                refuse(rule, error, "the signature uses ${%s}, but there is no group (?<%s>...)",
                       name, name);
        free(name);
    }
    return sound;
}

static bool has_keyword(const Rule *rule, const char *line) {
    const cJSON *keywords = json_get(rule->json, "keywords");
    char *ended = str_format("%s\n", line);
    bool found = !json_first(keywords);
    json_each (keyword, keywords)
        found |= strcasestr(ended, keyword->valuestring) != NULL;
    free(ended);
    return found;
}

static bool verify_example(Rule *rule, Matcher *matcher, Error *error) {
    const char *example = json_text(rule->json, "example");
    StrList lines = {0};
    strlist_add_split(&lines, example ? example : "", "\r\n");
    bool matched = false, with_keyword = false;
    vec_each (line, &lines) {
        bool matches = pattern_find(matcher, &rule->pattern, span_of(*line), 0);
        matched |= matches;
        with_keyword |= matches && has_keyword(rule, *line);
    }
    strlist_free(&lines);
    return !example || with_keyword || matcher->fault.status ||
           refuse(rule, error, "%s",
                  matched ? "the example holds none of the keywords"
                          : "the pattern matches no line of the example");
}

bool rule_verify(Rule *rule, Matcher *matcher, Error *error) {
    bool sound = pattern_compile(matcher, &rule->pattern) &&
                 (!rule->before.source || pattern_compile(matcher, &rule->before)) &&
                 (!rule->next.source || pattern_compile(matcher, &rule->next)) &&
                 verify_signature(rule, error) && verify_example(rule, matcher, error);
    return matcher->fault.status ? fail_input(error, "%s", matcher->fault.message) : sound;
}

void rule_free(Rule *rule) {
    pattern_free(&rule->pattern);
    pattern_free(&rule->before);
    pattern_free(&rule->next);
}
