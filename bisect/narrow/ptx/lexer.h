/* The tokens of PTX. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    TOKEN_END,
    TOKEN_NAME,      /* a symbol, a register, a label or an opcode */
    TOKEN_DIRECTIVE, /* a word that starts with a dot: a directive, a type or a modifier */
    TOKEN_LITERAL,   /* a number or a string */
    TOKEN_MARK,      /* any other character */
} PtxTokenKind;

typedef struct {
    PtxTokenKind kind;
    const char *start, *end;
    bool spaced;      /* white space or a comment stands before it */
    bool starts_line; /* so does a line break */
} PtxToken;

/* The first token at or after `at`, in text that ends with a NUL. */
PtxToken ptx_token(const char *at);
bool ptx_token_is(PtxToken token, const char *text);
/* 1 for an opening bracket of any shape, -1 for a closing one, and 0 for other tokens. */
int ptx_token_nesting(PtxToken token);
