/* Reads build.ninja and what it includes, a line at a time. Equal values are stored once, since
 * CMake repeats a target's flags for each of its objects; commands are evaluated on demand. */
#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/ninja/model.h"

enum { DEEPEST_INCLUDE = 32, MOST_RULE_REFERENCES = 256 };
/* What variables may add to one value or path, so that doubling them cannot fill the memory. */
#define MOST_GROWTH MEGABYTES(1)

typedef struct {
    NinjaGraph *graph;
    Map *pools; /* to their index */
    Scope *scope;
    const char *path;
    unsigned depth;
    Error *error;
    FILE *stream;
    size_t lines_read, line_number;
    char *buffer;
    size_t buffer_size;
    Text line, value;
    bool line_unused;
} Parser;

static const Rule PHONY = {"phony", .kind = EDGE_PHONY};

static bool parse_file(Parser parser);

static bool refuse(const Parser *parser, const char *problem, const char *subject) {
    return fail_input(parser->error, "%s:%zu: %s%.200s; run CMake again to write it anew",
                      parser->path, parser->line_number, problem, subject);
}

static const char *intern(NinjaGraph *graph, const char *text) {
    char *kept = map_get(&graph->strings, text);
    if (!kept) {
        kept = str_dup(text);
        map_put(&graph->strings, text, kept);
    }
    return kept;
}

static char *skip_spaces(char *text) {
    while (*text == ' ' || str_starts(text, "$\n"))
        text += *text == ' ' ? 1 : 2;
    return text;
}

static bool ends_in_escape(const char *text, size_t length) {
    size_t dollars = 0;
    while (dollars < length && text[length - 1 - dollars] == '$')
        dollars++;
    return dollars % 2;
}

/* Joins continued lines and skips comments. False at the end, and for a file that was cut. */
static bool read_line(Parser *parser) {
    text_clear(&parser->line);
    bool continued = false;
    for (ssize_t got; (got = getline(&parser->buffer, &parser->buffer_size, parser->stream)) > 0;) {
        parser->lines_read++;
        parser->line_number = continued ? parser->line_number : parser->lines_read;
        char *text = parser->buffer;
        if (text[got - 1] != '\n' || strlen(text) != (size_t)got)
            return refuse(parser, "the file is cut short or damaged", "");
        text[got - 1 - (got > 1 && text[got - 2] == '\r')] = '\0';
        if (continued)
            text += strspn(text, " ");
        else if (*skip_spaces(text) == '#')
            continue;
        size_t length = strlen(text);
        continued = ends_in_escape(text, length);
        text_add_bytes(&parser->line, text, length);
        if (!continued)
            return true;
        text_add_char(&parser->line, '\n');
    }
    if (ferror(parser->stream))
        return fail_errno(parser->error, "read", parser->path);
    return continued && refuse(parser, "the file is cut short", "");
}

static char *next_line(Parser *parser) {
    bool have = parser->line_unused || read_line(parser);
    parser->line_unused = false;
    return have ? parser->line.bytes : NULL;
}

/* The next line if it is indented, or else NULL. */
static char *next_indented(Parser *parser) {
    char *line = next_line(parser);
    if (line && *line == ' ' && *skip_spaces(line))
        return skip_spaces(line);
    parser->line_unused = line != NULL;
    return NULL;
}

/* "" if there is none. */
static const char *take_name(Parser *parser, char **cursor) {
    char *start = *cursor, *end = start;
    while (isalnum((unsigned char)*end) || (*end && strchr("_.-", *end)))
        end++;
    char after = *end;
    *end = '\0';
    const char *name = intern(parser->graph, start);
    *end = after;
    *cursor = skip_spaces(end);
    return name;
}

static bool take_mark(char **cursor, const char *mark) {
    if (!str_starts(*cursor, mark))
        return false;
    *cursor = skip_spaces(*cursor + strlen(mark));
    return true;
}

/* Adds them with their escapes, up to a colon, a bar or the end. */
static void take_paths(char **cursor, StrList *paths) {
    while (**cursor && !strchr(":|", **cursor)) {
        char *end = *cursor;
        while (*end && !strchr(" :|", *end))
            end += *end == '$' && end[1] ? 2 : 1;
        strlist_take(paths, str_slice(*cursor, (size_t)(end - *cursor)));
        *cursor = skip_spaces(end);
    }
}

typedef struct {
    const Scope *scope;
    const Bindings *own;
    size_t growth;
} ScopeContext;

static void resolve_in_scope(void *argument, const char *name, Text *into) {
    ScopeContext *context = argument;
    const char *value = ninja_bound(context->own, name);
    value = value ? value : ninja_scope_value(context->scope, name);
    context->growth += strlen(value);
    if (context->growth <= MOST_GROWTH)
        text_add(into, value);
}

/* The result lasts until the next call. */
static char *evaluate(Parser *parser, const char *raw, const Bindings *own) {
    ScopeContext context = {parser->scope, own, 0};
    text_clear(&parser->value);
    text_add(&parser->value, "");
    if (!ninja_expand(raw, resolve_in_scope, &context, &parser->value))
        refuse(parser, "a bad $ escape in ", raw);
    else if (context.growth > MOST_GROWTH)
        refuse(parser, "variables add more than 1 MiB to ", raw);
    return parser->error->status ? NULL : parser->value.bytes;
}

static bool parse_binding(Parser *parser, char *line, bool evaluated, Binding *binding) {
    binding->name = take_name(parser, &line);
    if (!*binding->name || !take_mark(&line, "="))
        return refuse(parser, "expected NAME = VALUE", "");
    const char *value = evaluated ? evaluate(parser, line, NULL) : line;
    binding->value = value ? intern(parser->graph, value) : NULL;
    return value != NULL;
}

static bool parse_block(Parser *parser, bool evaluated, Bindings *bindings) {
    size_t statement = parser->line_number;
    for (char *line; (line = next_indented(parser));) {
        Binding binding;
        if (!parse_binding(parser, line, evaluated, &binding))
            return false;
        vec_push(bindings, binding);
    }
    parser->line_number = statement;
    return !parser->error->status;
}

/* CMake names a rule LANGUAGE_ACTION__TARGET_CONFIG. */
static EdgeKind kind_of_rule(const char *name) {
    const char *target = strstr(name, "__");
    char *action = str_slice(name, target ? (size_t)(target - name) : 0);
    EdgeKind kind = str_ends(action, "_COMPILER") ? EDGE_COMPILE
                    : str_ends(action, "_LINKER") ? EDGE_LINK
                                                  : EDGE_OTHER;
    free(action);
    return kind;
}

typedef struct {
    const Rule *rule;
    size_t references;
    bool bad_escape;
} RuleCheck;

static void count_reference(void *argument, const char *name, Text *into) {
    RuleCheck *check = argument;
    const char *raw = ninja_bound(&check->rule->bindings, name);
    if (++check->references <= MOST_RULE_REFERENCES && raw &&
        !ninja_expand(raw, count_reference, check, into))
        check->bad_escape = true;
}

/* After this, evaluating the rule for an edge cannot fail. */
static bool check_rule(Parser *parser, const Rule *rule, const char *name) {
    RuleCheck check = {.rule = rule};
    text_clear(&parser->value);
    vec_each (binding, &rule->bindings)
        count_reference(&check, binding->name, &parser->value);
    if (check.bad_escape)
        return refuse(parser, "a bad $ escape in rule ", name);
    if (check.references > MOST_RULE_REFERENCES)
        return refuse(parser, "variables refer to one another without end in rule ", name);
    return ninja_bound(&rule->bindings, "command") || refuse(parser, "no command in rule ", name);
}

static bool parse_rule(Parser *parser, char *cursor) {
    const char *name = take_name(parser, &cursor);
    if (!*name || *cursor)
        return refuse(parser, "expected the name of a rule", "");
    if (map_get(&parser->scope->rules, name))
        return refuse(parser, "a second rule named ", name);
    Rule *rule = mem_alloc(1, sizeof *rule);
    *rule = (Rule){name, .kind = kind_of_rule(name)};
    map_put(&parser->scope->rules, name, rule);
    return parse_block(parser, false, &rule->bindings) && check_rule(parser, rule, name);
}

static void add_pool(Parser *parser, const char *name, size_t depth) {
    size_t *index = mem_alloc(1, sizeof *index);
    *index = parser->graph->pool_depths.count;
    map_put(parser->pools, name, index);
    vec_push(&parser->graph->pool_depths, depth);
}

static bool parse_pool(Parser *parser, char *cursor) {
    const char *name = take_name(parser, &cursor);
    if (*cursor || map_get(parser->pools, name))
        return refuse(parser, "expected the name of a new pool", "");
    Bindings bindings = {0};
    const char *depth =
        parse_block(parser, true, &bindings) ? ninja_bound(&bindings, "depth") : NULL;
    vec_free(&bindings);
    if (!depth || !isdigit((unsigned char)*depth))
        return refuse(parser, "no depth for pool ", name);
    add_pool(parser, name, strtoul(depth, NULL, 10));
    return true;
}

static const Rule *find_rule(const Scope *scope, const char *name) {
    for (; scope; scope = scope->parent) {
        const Rule *rule = map_get(&scope->rules, name);
        if (rule)
            return rule;
    }
    return str_equal(name, "phony") ? &PHONY : NULL;
}

static void take_part(char **cursor, Part part, Edge *edge, StrList *paths) {
    bool implicit = part == PART_IMPLICIT_OUTPUTS || part == PART_IMPLICIT_INPUTS;
    bool present = part == PART_ORDER_ONLY    ? take_mark(cursor, "||")
                   : part == PART_VALIDATIONS ? take_mark(cursor, "|@")
                   : implicit ? !str_starts(*cursor, "||") && !str_starts(*cursor, "|@") &&
                                    take_mark(cursor, "|")
                              : true;
    if (present)
        take_paths(cursor, paths);
    edge->ends[part] = (uint32_t)paths->count;
}

static bool parse_build_line(Parser *parser, char *cursor, Edge *edge, StrList *paths) {
    take_part(&cursor, PART_OUTPUTS, edge, paths);
    take_part(&cursor, PART_IMPLICIT_OUTPUTS, edge, paths);
    if (!paths->count || !take_mark(&cursor, ":"))
        return refuse(parser, "expected outputs and a colon", "");
    const char *rule = take_name(parser, &cursor);
    edge->rule = find_rule(parser->scope, rule);
    if (!edge->rule)
        return refuse(parser, "no rule is named ", rule);
    for (Part part = PART_INPUTS; part < PART_COUNT; part++)
        take_part(&cursor, part, edge, paths);
    return !*cursor || refuse(parser, "unexpected ", cursor);
}

static bool connect_edge(Parser *parser, Edge *edge, const StrList *paths) {
    vec_each (raw, paths) {
        char *path = evaluate(parser, *raw, &edge->bindings);
        if (!path || !*path)
            return refuse(parser, "an empty path: ", *raw);
        path_normalise(path);
        Node *node = ninja_node(parser->graph, path);
        if (edge->nodes.count < edge->ends[PART_IMPLICIT_OUTPUTS]) {
            if (node->edge != NO_EDGE)
                return refuse(parser, "a second statement that makes ", path);
            node->edge = parser->graph->edges.count - 1;
        }
        vec_push(&edge->nodes, node);
    }
    return true;
}

static bool read_pool(Parser *parser, Edge *edge) {
    char *name = ninja_edge_value(edge, "pool", NULL);
    const size_t *pool = map_get(parser->pools, name);
    edge->pool = pool ? *pool : 0;
    bool known = pool || refuse(parser, "no pool is named ", name);
    free(name);
    return known;
}

static bool parse_edge(Parser *parser, char *cursor) {
    NinjaGraph *graph = parser->graph;
    vec_push(&graph->edges, (Edge){.scope = parser->scope});
    Edge *edge = &graph->edges.items[graph->edges.count - 1];
    StrList paths = {0};
    bool parsed = parse_build_line(parser, cursor, edge, &paths) &&
                  parse_block(parser, true, &edge->bindings) &&
                  connect_edge(parser, edge, &paths) && read_pool(parser, edge);
    strlist_free(&paths);
    return parsed;
}

static Scope *add_scope(NinjaGraph *graph, const Scope *parent) {
    Scope *scope = mem_alloc(1, sizeof *scope);
    scope->parent = parent;
    vec_push(&graph->scopes, scope);
    return scope;
}

static bool include_file(const Parser *parser, const char *name, bool own_scope) {
    NinjaGraph *graph = parser->graph;
    if (str_starts(name, "CMakeFiles/impl-"))
        return fail_input(parser->error,
                          "%s was configured for Ninja Multi-Config; configure a folder with "
                          "-G Ninja and -DCMAKE_BUILD_TYPE, or name only the source with -S",
                          graph->folder);
    if (parser->depth == DEEPEST_INCLUDE)
        return refuse(parser, "includes nest more than 32 deep at ", name);
    char *path = path_join(graph->folder, name);
    bool parsed = parse_file((Parser){graph, parser->pools,
                                      own_scope ? add_scope(graph, parser->scope) : parser->scope,
                                      path, parser->depth + 1, .error = parser->error});
    free(path);
    return parsed;
}

static bool parse_include(Parser *parser, char *cursor, bool own_scope) {
    StrList paths = {0};
    take_paths(&cursor, &paths);
    const char *name = paths.count == 1 && !*cursor ? evaluate(parser, paths.items[0], NULL) : NULL;
    strlist_free(&paths);
    return name ? include_file(parser, name, own_scope) : refuse(parser, "expected one path", "");
}

static bool parse_statement(Parser *parser, char *line) {
    char *cursor = line;
    const char *word = take_name(parser, &cursor);
    if (str_equal(word, "build"))
        return parse_edge(parser, cursor);
    if (str_equal(word, "rule"))
        return parse_rule(parser, cursor);
    if (str_equal(word, "pool"))
        return parse_pool(parser, cursor);
    if (str_equal(word, "include") || str_equal(word, "subninja"))
        return parse_include(parser, cursor, *word == 's');
    if (str_equal(word, "default") || !*skip_spaces(line))
        return true;
    Binding binding;
    if (!parse_binding(parser, line, true, &binding))
        return false;
    map_put(&parser->scope->variables, binding.name, (void *)binding.value);
    return true;
}

static bool parse_file(Parser parser) {
    struct stat status;
    if (stat(parser.path, &status) == 0 && !S_ISREG(status.st_mode))
        return fail_input(parser.error, "%s is not a file; run CMake again", parser.path);
    parser.stream = fopen(parser.path, "re");
    if (!parser.stream)
        return fail_errno(parser.error, "read", parser.path);
    for (char *line; (line = next_line(&parser)) && parse_statement(&parser, line);) {
    }
    fclose(parser.stream);
    free(parser.buffer);
    text_free(&parser.line);
    text_free(&parser.value);
    return !parser.error->status;
}

bool ninja_read_manifest(NinjaGraph *graph, Error *error) {
    Map pools = {0};
    Error problem = {0};
    char *path = path_join(graph->folder, "build.ninja");
    Parser parser = {graph, &pools, add_scope(graph, NULL), path, .error = &problem};
    add_pool(&parser, "", 0);
    add_pool(&parser, "console", 1);
    bool parsed = parse_file(parser);
    if (!parsed)
        error_set(problem.status, error, "%s", problem.message);
    free(path);
    map_free(&pools, free);
    return parsed;
}
