#include "bisect/narrow/symbols.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/attempt.h"
#include "build/suites/cmake/single_steps.h"

typedef struct {
    const char *name; /* the table's */
    bool shared;
    StrList defines, uses;
} Object;

struct SymbolTable {
    StrList names;
    Object *objects; /* as many as the names */
    Map by_name;
    Map definers; /* from a symbol to the first of the categories' objects that defines it */
};

/* nm -PA prints "OBJECT: SYMBOL TYPE ...", and an object's name may hold spaces. */
static void add_line(SymbolTable *table, char *line) {
    char *symbol = strstr(line, ": "), *type = symbol ? strchr(symbol + 2, ' ') : NULL;
    if (!type)
        return;
    *symbol = *type = '\0';
    Object *object = map_get(&table->by_name, line);
    if (!object || strchr("wv", type[1]))
        return;
    strlist_add(type[1] == 'U' ? &object->uses : &object->defines, symbol + 2);
    if (type[1] != 'U' && !object->shared && !map_get(&table->definers, symbol + 2))
        map_put(&table->definers, symbol + 2, object);
}

static char *run_nm(Task *task, const Narrowing *narrowing, const StrList *objects) {
    Scratch scratch = scratch_new(narrowing->session);
    char *list = path_join(scratch.folder, "objects"), *names = strlist_join(objects, "\n");
    char *build = str_shell_word(single_step_folder(narrowing->session->suite));
    char *script = str_format(
        "tr '\\n' '\\0' <objects | (cd %s && xargs -0 nm -PAg) >symbols 2>/dev/null || :", build);
    if (file_write(list, names, narrowing->session->run->error)) {
        Attempt attempt =
            attempt_run(task, narrowing, &(AttemptSpec){script, .folder = scratch.folder});
        attempt_free(&attempt);
    }
    char *path = path_join(scratch.folder, "symbols"), *text = file_contents(path, MEGABYTES(1024));
    free(path);
    free(script);
    free(build);
    free(names);
    free(list);
    scratch_free(&scratch);
    return text;
}

SymbolTable *symbols_read(Task *task, const Narrowing *narrowing, const StrList *own) {
    SymbolTable *table = mem_alloc(1, sizeof *table);
    table->names = single_step_with_shared(narrowing->session->suite, narrowing->target, own);
    table->objects = mem_alloc(table->names.count, sizeof *table->objects);
    for (size_t at = 0; at < table->names.count; at++) {
        table->objects[at] = (Object){table->names.items[at], .shared = true};
        map_put(&table->by_name, table->names.items[at], &table->objects[at]);
    }
    vec_each_pointer (name, own) {
        Object *object = map_get(&table->by_name, name);
        if (object)
            object->shared = false;
    }
    char *text = run_nm(task, narrowing, &table->names), *cursor = text;
    for (char *line; (line = str_next_line(&cursor));)
        add_line(table, line);
    free(text);
    return table;
}

typedef struct {
    const SymbolTable *table;
    Bitset *linked;
    Map defined;
    VEC(const Object *) pending; /* linked, with their uses still to be met */
} Closure;

static void link_object(Closure *closure, Object *object) {
    if (!object || bitset_has(closure->linked, (size_t)(object - closure->table->objects)))
        return;
    bitset_add(closure->linked, (size_t)(object - closure->table->objects));
    vec_each (symbol, &object->defines)
        map_put(&closure->defined, *symbol, object);
    vec_push(&closure->pending, object);
}

static void require(Closure *closure, const char *symbol) {
    if (!map_get(&closure->defined, symbol))
        link_object(closure, map_get(&closure->table->definers, symbol));
}

StrList symbols_needed(const SymbolTable *table, const StrList *chosen) {
    Closure closure = {table, .linked = bitset_new(table->names.count)};
    for (size_t at = 0; at < table->names.count; at++)
        if (table->objects[at].shared)
            link_object(&closure, &table->objects[at]);
    vec_each_pointer (name, chosen)
        link_object(&closure, map_get(&table->by_name, name));
    require(&closure, "main");
    while (closure.pending.count) {
        const Object *object = closure.pending.items[--closure.pending.count];
        vec_each (symbol, &object->uses)
            require(&closure, *symbol);
    }
    StrList needed = {0};
    bitset_each (at, closure.linked)
        if (!table->objects[at].shared)
            strlist_add(&needed, table->objects[at].name);
    vec_free(&closure.pending);
    map_free(&closure.defined, NULL);
    free(closure.linked);
    return needed;
}

void symbols_free(SymbolTable *table) {
    for (size_t at = 0; at < table->names.count; at++) {
        strlist_free(&table->objects[at].defines);
        strlist_free(&table->objects[at].uses);
    }
    map_free(&table->definers, NULL);
    map_free(&table->by_name, NULL);
    free(table->objects);
    strlist_free(&table->names);
    free(table);
}
