/* Cuts a module's text into items. A statement ends at a semicolon, but for a few directives that
 * end with their line. A brace opens a block only where a statement could start; elsewhere it
 * belongs to a vector or an initialiser. */
#include "base/str.h"
#include "bisect/narrow/ptx/lexer.h"
#include "bisect/narrow/ptx/module.h"
#include "bisect/narrow/ptx/names.h"

/* A name is looked up in each block around it, so this also bounds the cost of a statement. */
enum { DEEPEST_NESTING = 100 };

typedef struct {
    PtxModule *module;
    PtxToken token;   /* the next one */
    const char *last; /* the end of the one before it */
    size_t owner, scope, depth;
    Error *error;
} Reader;

static void advance(Reader *reader) {
    reader->last = reader->token.end;
    reader->token = ptx_token(reader->last);
}

static bool next_is(const Reader *reader, const char *text) {
    return ptx_token_is(reader->token, text);
}

static bool malformed(const Reader *reader, const char *where, const char *problem) {
    size_t line = 1;
    for (const char *at = reader->module->text; at < where; at++)
        line += *at == '\n';
    return fail_input(reader->error, "line %zu of the PTX: %s", line, problem);
}

/* Adds what was read since `start`. */
static size_t add_item(Reader *reader, PtxKind kind, const char *start) {
    size_t index = reader->module->items.count;
    if (kind < PTX_INITIALISER || (kind == PTX_DEBUG && !reader->depth))
        reader->owner = index;
    vec_push(&reader->module->items,
             (PtxItem){kind, start, reader->last, reader->owner, .scope = reader->scope});
    return index;
}

/* Advances to the first of the characters in `ends` that stands outside all brackets. */
static bool skip_to(Reader *reader, const char *ends) {
    const char *start = reader->token.start;
    for (long depth = 0; reader->token.kind != TOKEN_END && depth >= 0; advance(reader)) {
        if (!depth && reader->token.kind == TOKEN_MARK && strchr(ends, *reader->token.start))
            return true;
        depth += ptx_token_nesting(reader->token);
    }
    return malformed(reader, start, "this statement does not end");
}

static bool read_statement(Reader *reader, PtxKind kind, const char *start) {
    if (!skip_to(reader, ";"))
        return false;
    add_item(reader, kind, start);
    advance(reader);
    return true;
}

static bool read_line(Reader *reader, PtxKind kind) {
    const char *start = reader->token.start;
    do
        advance(reader);
    while (reader->token.kind != TOKEN_END && !reader->token.starts_line);
    add_item(reader, kind, start);
    return true;
}

static bool read_section(Reader *reader) {
    const char *start = reader->token.start;
    if (!skip_to(reader, "{"))
        return false;
    advance(reader);
    if (!skip_to(reader, "}"))
        return false;
    advance(reader);
    add_item(reader, PTX_DEBUG, start);
    return true;
}

static bool next_is_among(const Reader *reader, const char *const *words) {
    while (*words && !next_is(reader, *words))
        words++;
    return *words != NULL;
}

static bool read_brace(Reader *reader) {
    const char *start = reader->token.start;
    advance(reader);
    if (*start == '{') {
        reader->scope = add_item(reader, PTX_OPEN, start);
        return ++reader->depth <= DEEPEST_NESTING ||
               malformed(reader, start, "blocks are nested more than 100 deep");
    }
    add_item(reader, PTX_CLOSE, start);
    reader->scope = reader->module->items.items[reader->scope].scope;
    reader->depth--;
    return true;
}

/* A label also names a call's prototype, or a list of targets, and is then one with it. */
static bool read_label(Reader *reader) {
    static const char *const LABELLED[] = {".callprototype", ".calltargets", ".branchtargets",
                                           NULL};
    const char *start = reader->token.start;
    advance(reader);
    advance(reader);
    if (next_is_among(reader, LABELLED))
        return read_statement(reader, PTX_DECLARATION, start);
    add_item(reader, PTX_LABEL, start);
    return true;
}

static bool next_is_debug_line(const Reader *reader) {
    return next_is(reader, ".loc") || next_is(reader, ".file") || next_is(reader, "#") ||
           str_starts(reader->token.start, "@@DWARF");
}

static bool read_in_body(Reader *reader) {
    if (next_is(reader, "{") || next_is(reader, "}"))
        return read_brace(reader);
    if (next_is_debug_line(reader))
        return read_line(reader, PTX_DEBUG);
    if (next_is(reader, ";")) {
        advance(reader);
        return true;
    }
    if (reader->token.kind == TOKEN_NAME && ptx_token_is(ptx_token(reader->token.end), ":"))
        return read_label(reader);
    bool declares = reader->token.kind == TOKEN_DIRECTIVE && !next_is(reader, ".pragma");
    return read_statement(reader, declares ? PTX_DECLARATION : PTX_INSTRUCTION,
                          reader->token.start);
}

/* Advances to a function's body, or to the end of its prototype. A .pragma in the head has a
 * semicolon of its own. */
static bool skip_head(Reader *reader) {
    for (;;) {
        const char *start = reader->token.start;
        if (!skip_to(reader, ";{"))
            return false;
        bool pragma = false;
        for (PtxToken token = ptx_token(start); token.start < reader->token.start;
             token = ptx_token(token.end))
            pragma |= ptx_token_is(token, ".pragma");
        if (!pragma || next_is(reader, "{"))
            return true;
        advance(reader);
    }
}

/* Reads the head again, now that it is known to have a body, to set its parameters apart. */
static bool read_kernel_head(Reader *reader, const char *start) {
    reader->token = ptx_token(start);
    while (reader->token.kind != TOKEN_NAME && !next_is(reader, "{"))
        advance(reader);
    if (reader->token.kind != TOKEN_NAME)
        return malformed(reader, start, "this kernel has no name");
    advance(reader);
    add_item(reader, PTX_KERNEL, start);
    for (bool more = next_is(reader, "("); more;) {
        advance(reader);
        start = reader->token.start;
        if (!skip_to(reader, ",)"))
            return false;
        if (start < reader->token.start)
            add_item(reader, PTX_PARAMETER, start);
        more = next_is(reader, ",");
        if (!more)
            advance(reader);
    }
    start = reader->token.start;
    if (!skip_head(reader))
        return false;
    if (start < reader->token.start)
        add_item(reader, PTX_ATTRIBUTES, start);
    return next_is(reader, "{") || malformed(reader, start, "this kernel has no body");
}

static bool read_function(Reader *reader, const char *start) {
    bool kernel = next_is(reader, ".entry");
    if (!skip_head(reader))
        return false;
    if (next_is(reader, ";"))
        return read_statement(reader, PTX_PROTOTYPE, start);
    if (!kernel)
        add_item(reader, PTX_FUNCTION, start);
    return (!kernel || read_kernel_head(reader, start)) && read_brace(reader);
}

static bool read_variable(Reader *reader, const char *start) {
    if (!skip_to(reader, ";="))
        return false;
    if (next_is(reader, ";"))
        return read_statement(reader, PTX_VARIABLE, start);
    add_item(reader, PTX_VARIABLE, start);
    return read_statement(reader, PTX_INITIALISER, reader->token.start);
}

static bool read_at_top(Reader *reader) {
    static const char *const HEADERS[] = {".version", ".target", ".address_size", NULL};
    static const char *const LINKAGES[] = {".visible", ".extern", ".weak", ".common", NULL};
    const char *start = reader->token.start;
    if (next_is_among(reader, HEADERS))
        return read_line(reader, PTX_HEADER);
    if (next_is_debug_line(reader))
        return read_line(reader, PTX_DEBUG);
    if (next_is(reader, ".section"))
        return read_section(reader);
    if (next_is(reader, ".alias") || next_is(reader, ".pragma"))
        return read_statement(reader, next_is(reader, ".alias") ? PTX_ALIAS : PTX_PRAGMA, start);
    if (reader->token.kind != TOKEN_DIRECTIVE)
        return malformed(reader, start, "a directive should start here");
    while (next_is_among(reader, LINKAGES))
        advance(reader);
    return next_is(reader, ".entry") || next_is(reader, ".func") ? read_function(reader, start)
                                                                 : read_variable(reader, start);
}

bool ptx_is_module(const char *text) {
    return ptx_token_is(ptx_token(text), ".version");
}

PtxModule *ptx_read(const char *text, Error *error) {
    PtxModule *module = mem_alloc(1, sizeof *module);
    module->text = str_slice(text, strlen(text));
    Reader reader = {module, ptx_token(module->text), .scope = PTX_NONE, .error = error};
    bool read =
        ptx_is_module(text) || malformed(&reader, reader.token.start, ".version is missing");
    while (read && reader.token.kind != TOKEN_END)
        read = reader.depth ? read_in_body(&reader) : read_at_top(&reader);
    if (read && reader.depth)
        read =
            malformed(&reader, module->items.items[reader.scope].start, "this block is not closed");
    if (!read) {
        ptx_free(module);
        return NULL;
    }
    ptx_resolve_names(module);
    return module;
}

void ptx_free(PtxModule *module) {
    if (!module)
        return;
    vec_each (item, &module->items) {
        free(item->name);
        vec_free(&item->needs);
    }
    vec_free(&module->items);
    free(module->text);
    free(module);
}
