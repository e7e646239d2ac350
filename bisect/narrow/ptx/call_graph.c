/* A breadth-first search from the targets, against the direction of the calls. */
#include "bisect/narrow/ptx/call_graph.h"

#include "base/str.h"

typedef VEC(size_t) Indices;

Bitset *ptx_items_named(const PtxModule *module, const char *name) {
    Bitset *named = bitset_new(module->items.count);
    for (size_t index = 0; name && index < module->items.count; index++)
        if (str_equal(module->items.items[index].name, name))
            bitset_add(named, index);
    return named;
}

/* For each top-level item, those that use it. */
static Indices *users_of_each(const PtxModule *module) {
    Indices *users = mem_alloc(module->items.count, sizeof *users);
    vec_each (item, &module->items)
        vec_each (needed, &item->needs)
            if (module->items.items[*needed].owner == *needed)
                vec_push(&users[*needed], item->owner);
    return users;
}

static StrList chain_from(const PtxModule *module, const size_t *callee, size_t kernel) {
    StrList chain = {0};
    for (size_t index = kernel; index != PTX_NONE; index = callee[index])
        if (module->items.items[index].name)
            strlist_add(&chain, module->items.items[index].name);
    return chain;
}

PtxCallers ptx_callers(const PtxModule *module, const Bitset *targets) {
    Indices *users = users_of_each(module), queue = {0};
    size_t *callee = mem_alloc(module->items.count, sizeof *callee);
    Bitset *reached = bitset_copy(targets);
    bitset_each (target, targets) {
        callee[target] = PTX_NONE;
        vec_push(&queue, target);
    }
    PtxCallers callers = {0};
    for (size_t next = 0; next < queue.count; next++) {
        size_t index = queue.items[next];
        if (module->items.items[index].kind == PTX_KERNEL && !callers.chain.count)
            callers.chain = chain_from(module, callee, index);
        vec_each (user, &users[index])
            if (!bitset_has(reached, *user)) {
                bitset_add(reached, *user);
                callee[*user] = index;
                vec_push(&queue, *user);
            }
    }
    bitset_each (index, reached)
        if (module->items.items[index].kind == PTX_KERNEL)
            strlist_add(&callers.kernels, module->items.items[index].name);
    for (size_t index = 0; index < module->items.count; index++)
        vec_free(&users[index]);
    free(users);
    free(callee);
    free(reached);
    vec_free(&queue);
    return callers;
}

void ptx_callers_free(PtxCallers *callers) {
    strlist_free(&callers->kernels);
    strlist_free(&callers->chain);
}
