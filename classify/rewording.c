/* A message is split into the names that it is about and the prose around them. Rewording changes
 * the prose alone. */
#include "classify/rewording.h"

#include <ctype.h>

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"

/* The file that the message is about, without its folder, which differs between workspaces. */
static char *file_of(const Finding *finding) {
    const char *source = finding->sources.count ? finding->sources.items[0] : finding->target;
    const char *name = path_name(str_or(finding->location, str_or(source, "")));
    if (strrchr(name, '\\'))
        name = strrchr(name, '\\') + 1;
    return str_slice(name, strcspn(name, ":"));
}

static bool in_one_file(const Finding *left, const Finding *right) {
    char *ours = file_of(left), *theirs = file_of(right);
    bool same = *ours && str_equal(ours, theirs);
    free(ours);
    free(theirs);
    return same;
}

/* 0 if the finding has no line. The search starts past a Windows drive's colon. */
static long line_of(const Finding *finding) {
    const char *location = str_or(finding->location, "");
    const char *colon = strlen(location) > 2 ? strchr(location + 2, ':') : NULL;
    return colon ? strtol(colon + 1, NULL, 10) : 0;
}

static bool on_one_line(const Finding *left, const Finding *right) {
    return line_of(left) && line_of(left) == line_of(right);
}

static bool share_a_case(const Finding *left, const Finding *right) {
    vec_each (name, &left->cases)
        if (strlist_has(&right->cases, *name))
            return true;
    return !left->cases.count || !right->cases.count;
}

/* The signature without its class, which is the message without paths and measured values. */
static const char *wording_of(const Finding *finding) {
    const char *signature = str_or(finding->cause, str_or(finding->signature, ""));
    return strstr(signature, ": ") ? strstr(signature, ": ") + 2 : signature;
}

/* The code up to its first string literal, without blanks or the punctuation that leads to it. */
static char *condition_in(const char *code, size_t length) {
    Text condition = {0};
    for (size_t i = 0; i < length && code[i] != '"'; i++)
        if (!isspace((unsigned char)code[i]))
            text_add_char(&condition, code[i]);
    while (condition.length && strchr("&,);", condition.bytes[condition.length - 1]))
        condition.bytes[--condition.length] = '\0';
    return text_take(&condition);
}

/* clang quotes the condition that failed. NULL if the message does not. */
static char *quoted_requirement(const Finding *finding) {
    static const char LEAD[] = "due to requirement '";
    const char *start = strstr(str_or(finding->message, ""), LEAD);
    return start ? condition_in(start + strlen(LEAD), strcspn(start + strlen(LEAD), "'")) : NULL;
}

/* The condition in the line of source that the compiler echoed below its message, or NULL. */
static char *echoed_requirement(const Finding *finding) {
    static const char LEAD[] = "tatic_assert(";
    const char *message = strstr(str_or(finding->excerpt, ""), str_or(finding->location, ""));
    const char *start = message ? strstr(message, LEAD) : NULL;
    return start ? condition_in(start + strlen(LEAD), strcspn(start + strlen(LEAD), "\n")) : NULL;
}

static bool is_one_static_assertion(const Finding *left, const Finding *right) {
    char *(*const readers[])(const Finding *) = {quoted_requirement, echoed_requirement};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        char *ours = readers[i](left), *theirs = readers[i](right);
        bool comparable = ours && *ours && theirs && *theirs, same = str_equal(ours, theirs);
        free(ours);
        free(theirs);
        if (comparable)
            return same;
    }
    return on_one_line(left, right);
}

/* assert(x && "why") keeps its condition when the text changes. A constant one tells nothing. */
static bool is_one_assertion(const Finding *left, const Finding *right) {
    char *ours = condition_in(wording_of(left), strlen(wording_of(left)));
    char *theirs = condition_in(wording_of(right), strlen(wording_of(right)));
    bool constant = str_equal(ours, "assertion0") || str_equal(ours, "assertionfalse") ||
                    str_equal(ours, "assertion!");
    bool same = str_equal(ours, theirs) && str_equal(left->function, right->function) &&
                str_equal(left->pass, right->pass) && (!constant || on_one_line(left, right));
    free(ours);
    free(theirs);
    return same;
}

typedef struct {
    StrList names, prose;
} Words;

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

/* A plain word has letters alone, and no capital after its first. */
static bool is_plain_word(const char *word, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (!(islower((unsigned char)word[i]) || (!i && isupper((unsigned char)word[i]))))
            return false;
    return true;
}

/* How many bytes the quotation or the parentheses at `at` take; 0 if none open there. */
static size_t enclosed_length(const char *start, const char *at) {
    if (*at == '(') {
        const char *closing = strrchr(at, ')');
        return closing ? (size_t)(closing + 1 - at) : 0;
    }
    bool opens = (*at == '\'' || *at == '"') && (at == start || !is_word_byte(at[-1]));
    const char *closing = opens ? strchr(at + 1, *at) : NULL;
    return closing ? (size_t)(closing + 1 - at) : 0;
}

static Words words_of(const char *text) {
    Words words = {0};
    for (const char *at = text; *at;) {
        size_t enclosed = enclosed_length(text, at), length = enclosed;
        while (!enclosed && is_word_byte(at[length]))
            length++;
        if (length)
            strlist_take(is_plain_word(at, length) ? &words.prose : &words.names,
                         str_slice(at, length));
        at += length ? length : 1;
    }
    strlist_sort(&words.names);
    strlist_sort(&words.prose);
    return words;
}

static size_t count_shared(const StrList *left, const StrList *right) {
    size_t shared = 0;
    vec_each (word, left)
        shared += strlist_has(right, *word);
    return shared;
}

/* The same names, and at least half of the words of the longer message. */
static bool says_the_same(const Finding *left, const Finding *right) {
    Words ours = words_of(wording_of(left)), theirs = words_of(wording_of(right));
    size_t longer = ours.prose.count > theirs.prose.count ? ours.prose.count : theirs.prose.count;
    bool same = ours.names.count == theirs.names.count &&
                count_shared(&ours.names, &theirs.names) == ours.names.count &&
                2 * count_shared(&ours.prose, &theirs.prose) >= longer;
    strlist_free(&ours.names);
    strlist_free(&ours.prose);
    strlist_free(&theirs.names);
    strlist_free(&theirs.prose);
    return same;
}

static bool both_start(const Finding *left, const Finding *right, const char *prefix) {
    return str_starts(wording_of(left), prefix) && str_starts(wording_of(right), prefix);
}

bool finding_is_reworded(const Finding *left, const Finding *right) {
    if (!str_equal(left->class, right->class) || !in_one_file(left, right) ||
        !share_a_case(left, right) || !str_equal(left->symbol, right->symbol))
        return false;
    if (both_start(left, right, "static assertion failed"))
        return is_one_static_assertion(left, right);
    if (both_start(left, right, "assertion "))
        return is_one_assertion(left, right);
    /* A missing header's name is not quoted in its signature, and would pass for prose. */
    return !both_start(left, right, "missing header ") && on_one_line(left, right) &&
           says_the_same(left, right);
}
