#include "build/suites/lit/filter.h"

static void add_escaped(Text *pattern, const char *text, size_t length) {
    for (const char *at = text; at < text + length; at++) {
        if (strchr("\\.^$*+?()[]{}|", *at))
            text_add_char(pattern, '\\');
        text_add_char(pattern, *at);
    }
}

void lit_add_literal(Text *pattern, const char *text) {
    text_add(pattern, "(?-i:");
    add_escaped(pattern, text, strlen(text));
    text_add_char(pattern, ')');
}

/* In bytes, but never ending inside a UTF-8 character. */
static size_t common_length(const char *left, const char *right) {
    size_t length = 0;
    while (left[length] && left[length] == right[length])
        length++;
    while (length && (left[length] & 0xC0) == 0x80)
        length--;
    return length;
}

/* Python tries alternatives one by one, so a flat list of names would cost tests times names. With
 * common prefixes factored out, the cost of a match depends only on the length of the name. The
 * first `done` bytes, which all the names share, are in the pattern already. */
static void add_tree(Text *pattern, char *const *names, size_t count, size_t done) {
    size_t shared = common_length(names[0], names[count - 1]);
    add_escaped(pattern, names[0] + done, shared - done);
    if (count == 1)
        return;
    text_add(pattern, "(?:");
    for (size_t first = 0, next; first < count; first = next) {
        for (next = first + 1; next < count && common_length(names[first], names[next]) > shared;)
            next++;
        add_tree(pattern, names + first, next - first, shared);
        text_add_char(pattern, next < count ? '|' : ')');
    }
}

char *lit_filter_for(const StrList *names) {
    Text pattern = {0};
    text_add(&pattern, "^(?-i:");
    add_tree(&pattern, names->items, names->count, 0);
    text_add(&pattern, ")" LIT_SHARD_PATTERN "$");
    return text_take(&pattern);
}
