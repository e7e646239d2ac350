#include "bisect/narrow/ptx/lexer.h"

#include <ctype.h>
#include <string.h>

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$';
}

static const char *skip_word(const char *at) {
    while (is_word_character(*at))
        at++;
    return at;
}

static const char *skip_blanks(const char *at) {
    for (;;) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : strchr(at, '\0');
        } else {
            return at;
        }
    }
}

static const char *skip_string(const char *at) {
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at == '"');
}

/* A modifier may have parts, as .shared::cta and .L2::128B do. */
static const char *skip_directive(const char *at) {
    at = skip_word(at + 1);
    while (at[0] == ':' && at[1] == ':')
        at = skip_word(at + 2);
    return at;
}

PtxToken ptx_token(const char *at) {
    const char *start = skip_blanks(at);
    PtxToken token = {TOKEN_MARK, start, start + 1, start > at,
                      .starts_line = memchr(at, '\n', (size_t)(start - at)) != NULL};
    if (!*start) {
        token.kind = TOKEN_END;
        token.end = start;
    } else if (*start == '"' || isdigit((unsigned char)*start)) {
        token.kind = TOKEN_LITERAL;
        token.end = *start == '"' ? skip_string(start) : skip_word(start);
    } else if (*start == '.' && is_word_character(start[1])) {
        token.kind = TOKEN_DIRECTIVE;
        token.end = skip_directive(start);
    } else if (is_word_character(start[*start == '%'])) {
        token.kind = TOKEN_NAME;
        token.end = skip_word(start + 1);
    }
    return token;
}

bool ptx_token_is(PtxToken token, const char *text) {
    size_t length = (size_t)(token.end - token.start);
    return strlen(text) == length && memcmp(token.start, text, length) == 0;
}

int ptx_token_nesting(PtxToken token) {
    if (token.kind != TOKEN_MARK)
        return 0;
    return strchr("([{", *token.start) ? 1 : strchr(")]}", *token.start) ? -1 : 0;
}
