/* Evaluates ninja's variables. A command must come out byte for byte as ninja's does, because that
 * is how we know which edge ninja asks for. */
#include <ctype.h>

#include "base/str.h"
#include "build/ninja/model.h"

enum { LONGEST_NAME = 255 };

static size_t name_length(const char *text, bool dotted) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '-' ||
           (dotted && text[length] == '.'))
        length++;
    return length;
}

/* Takes what follows a dollar sign, and returns the rest of the text or NULL. */
static const char *expand_escape(const char *escape, Resolver *resolve, void *context, Text *into) {
    if (*escape == '\n')
        return escape + 1;
    if (*escape && strchr("$ :^", *escape)) {
        text_add_bytes(into, *escape == '^' ? "\n" : escape, 1);
        return escape + 1;
    }
    bool braced = *escape == '{';
    const char *start = escape + braced;
    size_t length = name_length(start, braced);
    if (!length || length > LONGEST_NAME || (braced && start[length] != '}'))
        return NULL;
    char name[LONGEST_NAME + 1];
    memcpy(name, start, length);
    name[length] = '\0';
    resolve(context, name, into);
    return start + length + braced;
}

bool ninja_expand(const char *raw, Resolver *resolve, void *context, Text *into) {
    while (raw && *raw) {
        size_t plain = strcspn(raw, "$");
        text_add_bytes(into, raw, plain);
        raw += plain;
        if (*raw)
            raw = expand_escape(raw + 1, resolve, context, into);
    }
    return raw != NULL;
}

const char *ninja_bound(const Bindings *bindings, const char *name) {
    for (size_t i = bindings ? bindings->count : 0; i--;)
        if (strcmp(bindings->items[i].name, name) == 0)
            return bindings->items[i].value;
    return NULL;
}

const char *ninja_scope_value(const Scope *scope, const char *name) {
    for (; scope; scope = scope->parent) {
        const char *value = map_get(&scope->variables, name);
        if (value)
            return value;
    }
    return "";
}

static bool needs_quotes(const char *path) {
    for (; *path; path++)
        if (!isalnum((unsigned char)*path) && !strchr("_+-./", *path))
            return true;
    return false;
}

void ninja_add_quoted(Text *text, const char *path) {
    if (!needs_quotes(path)) {
        text_add(text, path);
        return;
    }
    char *inside = str_replace(path, "'", "'\\''");
    text_printf(text, "'%s'", inside);
    free(inside);
}

typedef struct {
    const Edge *edge;
    const Bindings *overrides;
    bool quoted;
} EdgeContext;

static void add_paths(const EdgeContext *context, Part part, char separator, Text *into) {
    Nodes nodes = edge_nodes(context->edge, part, part);
    vec_each (node, &nodes) {
        if (node != nodes.items)
            text_add_char(into, separator);
        (context->quoted ? ninja_add_quoted : text_add)(into, (*node)->path);
    }
}

/* In ninja an edge without variables of its own takes those of its file, which then come before
 * the rule's. */
static const char *own_value(const Edge *edge, const char *name) {
    return edge->bindings.count ? ninja_bound(&edge->bindings, name)
                                : map_get(&edge->scope->variables, name);
}

static void resolve_for_edge(void *argument, const char *name, Text *into) {
    const EdgeContext *context = argument;
    const Edge *edge = context->edge;
    const char *override = ninja_bound(context->overrides, name), *own = own_value(edge, name);
    const char *raw = ninja_bound(&edge->rule->bindings, name);
    if (override)
        text_add(into, override);
    else if (str_equal(name, "in") || str_equal(name, "in_newline"))
        add_paths(context, PART_INPUTS, name[2] ? '\n' : ' ', into);
    else if (str_equal(name, "out"))
        add_paths(context, PART_OUTPUTS, ' ', into);
    else if (raw && !own)
        ninja_expand(raw, resolve_for_edge, argument, into);
    else
        text_add(into, own ? own : ninja_scope_value(edge->scope, name));
}

char *ninja_edge_value(const Edge *edge, const char *name, const Bindings *overrides) {
    Text value = {0};
    resolve_for_edge(&(EdgeContext){edge, overrides, true}, name, &value);
    return text_take(&value);
}

char *ninja_edge_path(const Edge *edge, const char *name) {
    Text value = {0};
    resolve_for_edge(&(EdgeContext){edge, NULL, false}, name, &value);
    if (!value.length)
        text_free(&value);
    return value.bytes;
}
