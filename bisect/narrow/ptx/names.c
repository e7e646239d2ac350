/* Links each use of a name to the item that declares it. A label may be used before it stands, so
 * all declarations are collected first. Names that nothing declares, such as %tid and the
 * parameters of a .func, need no item. */
#include "bisect/narrow/ptx/names.h"

#include <ctype.h>

#include "base/map.h"
#include "base/str.h"
#include "base/text.h"
#include "bisect/narrow/ptx/lexer.h"

typedef struct {
    PtxModule *module;
    Map declarations; /* from a scope and a name to a PtxItem */
    Map prototypes;   /* likewise, for the first of each function */
    Text key;
} Resolver;

static const char *key_of(Resolver *resolver, size_t scope, const char *start, const char *end) {
    text_clear(&resolver->key);
    text_printf(&resolver->key, "%zx %.*s", scope + 1, (int)(end - start), start);
    return text_view(&resolver->key);
}

/* A kernel's parameters are in the scope of its head, which lies around that of its body. */
static size_t scope_of(const PtxItem *item) {
    return item->kind == PTX_PARAMETER ? item->owner : item->scope;
}

static size_t scope_around(const PtxModule *module, size_t scope) {
    const PtxItem *item = &module->items.items[scope];
    return item->scope != PTX_NONE ? item->scope : item->owner != scope ? item->owner : PTX_NONE;
}

static void declare(Resolver *resolver, PtxItem *item, PtxToken name) {
    const char *key = key_of(resolver, scope_of(item), name.start, name.end);
    bool forward = item->kind == PTX_PROTOTYPE || ptx_token_is(ptx_token(item->start), ".extern");
    bool top = item->kind < PTX_INITIALISER;
    Map *map = top && forward ? &resolver->prototypes : &resolver->declarations;
    if (!map_get(map, key))
        map_put(map, key, item);
    if (top && !item->name)
        item->name = str_slice(name.start, (size_t)(name.end - name.start));
}

static void collect_declarations(Resolver *resolver, PtxItem *item) {
    bool several =
        item->kind == PTX_VARIABLE || (item->kind == PTX_DECLARATION && *item->start == '.');
    long depth = 0;
    for (PtxToken token = ptx_token(item->start); token.start < item->end;
         token = ptx_token(token.end)) {
        depth += ptx_token_nesting(token);
        if (depth || token.kind != TOKEN_NAME)
            continue;
        declare(resolver, item, token);
        if (!several)
            return;
    }
}

/* `.reg .b32 %r<9>` declares %r0 to %r8, so a name is also sought without its number. */
static PtxItem *find_in(Resolver *resolver, size_t scope, PtxToken name) {
    PtxItem *found =
        map_get(&resolver->declarations, key_of(resolver, scope, name.start, name.end));
    const char *stem_end = name.end;
    while (isdigit((unsigned char)stem_end[-1]))
        stem_end--;
    if (found || stem_end == name.end)
        return found;
    found = map_get(&resolver->declarations, key_of(resolver, scope, name.start, stem_end));
    return found && memchr(found->start, '<', (size_t)(found->end - found->start)) ? found : NULL;
}

static void add_need(const Resolver *resolver, PtxItem *user, const PtxItem *needed) {
    if (needed && needed != user)
        vec_push(&user->needs, (size_t)(needed - resolver->module->items.items));
}

/* A prototype is needed only where the definition comes later, is an alias, or is missing. */
static void resolve(Resolver *resolver, PtxItem *user, PtxToken name) {
    size_t scope = user->scope;
    const PtxItem *found = find_in(resolver, scope, name);
    while (!found && scope != PTX_NONE) {
        scope = scope_around(resolver->module, scope);
        found = find_in(resolver, scope, name);
    }
    add_need(resolver, user, found);
    if (scope == PTX_NONE && (!found || found > user || found->kind == PTX_ALIAS))
        add_need(resolver, user,
                 map_get(&resolver->prototypes, key_of(resolver, scope, name.start, name.end)));
}

static void collect_uses(Resolver *resolver, PtxItem *item) {
    /* The opcode is the first name after the guard, and may be spelt like a function. */
    size_t opcode = item->kind != PTX_INSTRUCTION ? PTX_NONE : *item->start == '@', seen = 0;
    for (PtxToken token = ptx_token(item->start); token.start < item->end;
         token = ptx_token(token.end))
        if (token.kind == TOKEN_NAME && seen++ != opcode)
            resolve(resolver, item, token);
}

void ptx_resolve_names(PtxModule *module) {
    Resolver resolver = {.module = module};
    vec_each (item, &module->items)
        if ((item->kind >= PTX_VARIABLE && item->kind <= PTX_ALIAS) ||
            item->kind == PTX_PARAMETER || item->kind == PTX_LABEL || item->kind == PTX_DECLARATION)
            collect_declarations(&resolver, item);
    vec_each (item, &module->items)
        if (item->kind == PTX_INSTRUCTION || item->kind == PTX_DECLARATION ||
            item->kind == PTX_INITIALISER || item->kind == PTX_ALIAS)
            collect_uses(&resolver, item);
    map_free(&resolver.declarations, NULL);
    map_free(&resolver.prototypes, NULL);
    text_free(&resolver.key);
}
