/* No subset uses a name that it does not declare. So ptxas has nothing new to complain of, and a
 * larger choice fails whenever a smaller one does, which is what the set search relies on. */
#include "bisect/narrow/ptx/subset.h"

#include "base/text.h"
#include "bisect/narrow/ptx/lexer.h"

Bitset *ptx_definitions(const PtxModule *module) {
    Bitset *definitions = bitset_new(module->items.count);
    for (size_t index = 0; index < module->items.count; index++) {
        PtxKind kind = module->items.items[index].kind;
        if (kind >= PTX_VARIABLE && kind <= PTX_PRAGMA)
            bitset_add(definitions, index);
    }
    return definitions;
}

Bitset *ptx_statements(const PtxModule *module) {
    Bitset *statements = bitset_new(module->items.count);
    for (size_t index = 0; index < module->items.count; index++) {
        PtxKind kind = module->items.items[index].kind;
        if ((kind >= PTX_INITIALISER && kind <= PTX_ATTRIBUTES) || kind == PTX_DECLARATION ||
            kind == PTX_INSTRUCTION)
            bitset_add(statements, index);
    }
    return statements;
}

typedef struct {
    Bitset *reached;
    VEC(size_t) pending;
} Walk;

static void reach(Walk *walk, size_t index) {
    if (index == PTX_NONE || bitset_has(walk->reached, index))
        return;
    bitset_add(walk->reached, index);
    vec_push(&walk->pending, index);
}

Bitset *ptx_closure(const PtxModule *module, const Bitset *chosen) {
    const PtxItem *items = module->items.items;
    Walk walk = {.reached = bitset_new(module->items.count)};
    for (size_t index = 0; index < module->items.count; index++)
        if (items[index].kind == PTX_HEADER ||
            (items[index].owner == index && bitset_has(chosen, index)))
            reach(&walk, index);
    while (walk.pending.count) {
        size_t index = walk.pending.items[--walk.pending.count];
        reach(&walk, items[index].scope);
        vec_each (needed, &items[index].needs)
            reach(&walk, *needed);
        for (size_t inner = index + 1; inner < module->items.count && items[inner].owner == index;
             inner++)
            if (bitset_has(chosen, inner) ||
                (items[inner].kind == PTX_OPEN && items[inner].scope == PTX_NONE))
                reach(&walk, inner);
    }
    vec_free(&walk.pending);
    return walk.reached;
}

typedef struct {
    const PtxModule *module;
    const Bitset *closure;
    bool with_debug;
    Text out;
    size_t depth;
} Writer;

static bool is_written(const Writer *writer, size_t index) {
    const PtxItem *item = &writer->module->items.items[index];
    if (item->kind == PTX_CLOSE)
        return bitset_has(writer->closure, item->scope);
    if (writer->with_debug && (item->kind == PTX_DEBUG || item->kind == PTX_LABEL))
        return item->owner == index || bitset_has(writer->closure, item->owner);
    return bitset_has(writer->closure, index);
}

static void add_tokens(Writer *writer, const PtxItem *item) {
    bool after_opening = true;
    for (PtxToken token = ptx_token(item->start); token.start < item->end;
         token = ptx_token(token.end)) {
        bool debug_target = item->kind == PTX_HEADER && ptx_token_is(token, ",") &&
                            ptx_token_is(ptx_token(token.end), "debug");
        if (debug_target && !writer->with_debug) {
            token = ptx_token(token.end);
            continue;
        }
        if (token.spaced && !after_opening && !ptx_token_is(token, ")"))
            text_add_char(&writer->out, item->kind == PTX_DEBUG && token.starts_line ? '\n' : ' ');
        text_add_bytes(&writer->out, token.start, (size_t)(token.end - token.start));
        after_opening = ptx_token_is(token, "(");
    }
}

/* Adds the written items of this kind that directly follow the one at `index`. */
static void add_following(Writer *writer, size_t *index, PtxKind kind, const char *first,
                          const char *between) {
    const PtxItem *items = writer->module->items.items;
    while (*index + 1 < writer->module->items.count && items[*index + 1].kind == kind)
        if (is_written(writer, ++*index)) {
            text_add(&writer->out, first);
            add_tokens(writer, &items[*index]);
            first = between;
        }
}

/* Returns the index of the last item on the line. */
static size_t add_line(Writer *writer, size_t index) {
    const PtxItem *item = &writer->module->items.items[index];
    writer->depth -= item->kind == PTX_CLOSE;
    text_printf(&writer->out, "%*s", item->kind == PTX_LABEL ? 0 : 4 * (int)writer->depth, "");
    writer->depth += item->kind == PTX_OPEN;
    add_tokens(writer, item);
    if (item->kind == PTX_KERNEL) {
        text_add_char(&writer->out, '(');
        add_following(writer, &index, PTX_PARAMETER, "", ", ");
        text_add_char(&writer->out, ')');
        add_following(writer, &index, PTX_ATTRIBUTES, " ", " ");
    }
    add_following(writer, &index, PTX_INITIALISER, " ", " ");
    bool statement = item->kind == PTX_VARIABLE || item->kind == PTX_PROTOTYPE ||
                     item->kind == PTX_ALIAS || item->kind == PTX_PRAGMA ||
                     item->kind == PTX_DECLARATION || item->kind == PTX_INSTRUCTION;
    text_add(&writer->out, statement ? ";\n" : "\n");
    return index;
}

char *ptx_write(const PtxModule *module, const Bitset *closure, bool with_debug) {
    Writer writer = {module, closure, .with_debug = with_debug};
    for (size_t index = 0; index < module->items.count; index++)
        if (is_written(&writer, index))
            index = add_line(&writer, index);
    return text_take(&writer.out);
}
