/* What gets scrubbed is data: the terms of classify/rules/terms.json that are named here. */
#include "classify/signature.h"

#include "base/digest.h"
#include "base/str.h"

static const char *const FOR_CODE[] = {"scrub_places", NULL};
static const char *const FOR_NAME[] = {"scrub_folders", NULL};
static const char *const FOR_SIGNAL[] = {"signal_names", NULL};
static const char *const FOR_MESSAGE[] = {"scrub_wording", "scrub_places", "scrub_files",
                                          "scrub_sizes", NULL};
static const char *const FOR_UNKNOWN[] = {"scrub_wording", "scrub_places", "scrub_files",
                                          "scrub_numbers", NULL};

static char *scrubbed(Matcher *matcher, const char *text, const char *const *terms) {
    char *result = str_dup(text);
    for (; *terms; terms++)
        str_set(&result, pattern_rewrite(matcher, matcher_term(matcher, *terms), result));
    str_set(&result, span_one_line(span_of(result)));
    return result;
}

static const char *const *terms_for(const char *group) {
    if (str_equal(group, "symbol") || str_equal(group, "code") || str_equal(group, "operand") ||
        str_equal(group, "call"))
        return FOR_CODE;
    if (str_equal(group, "name"))
        return FOR_NAME;
    if (str_equal(group, "prose"))
        return FOR_UNKNOWN;
    return str_equal(group, "signal") ? FOR_SIGNAL : FOR_MESSAGE;
}

char *signature_expand(Matcher *matcher, const char *template, const Captures *captures) {
    Text out = {0};
    for (const char *open, *close; (open = strstr(template, "${")) && (close = strchr(open, '}'));
         template = close + 1) {
        char *group = str_slice(open + 2, (size_t)(close - open - 2));
        char *value = scrubbed(matcher, captures_get_or(captures, group, ""), terms_for(group));
        text_add_bytes(&out, template, (size_t)(open - template));
        text_add(&out, value);
        free(value);
        free(group);
    }
    text_add(&out, template);
    char *signature = span_one_line((Span){out.bytes, out.length});
    text_free(&out);
    return signature;
}

char *signature_of_message(Matcher *matcher, const char *message) {
    return scrubbed(matcher, message, FOR_MESSAGE);
}

char *signature_of_unknown(Matcher *matcher, const char *line) {
    return scrubbed(matcher, line, FOR_UNKNOWN);
}

char *text_shortened(const char *text, size_t limit) {
    if (strlen(text) <= limit)
        return str_slice(text, strlen(text));
    size_t length = limit - strlen("...");
    while (length && (text[length] & 0xC0) == 0x80)
        length--;
    return str_format("%.*s...", (int)length, text);
}

char *signature_bounded(const char *whole) {
    if (strlen(whole) <= LONGEST_SIGNATURE)
        return str_slice(whole, strlen(whole));
    Digest digest = digest_of(whole);
    char *head = text_shortened(whole, LONGEST_SIGNATURE - strlen(digest.hex));
    str_set(&head, str_format("%s%s", head, digest.hex));
    return head;
}
