/* There are two rounds: the fewest kernels, functions and variables that fail with their whole
 * bodies, and then the fewest statements of those. */
#include "bisect/narrow/reduce/ptx_search.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/ptx/call_graph.h"
#include "bisect/narrow/ptx/subset.h"
#include "bisect/narrow/subset_search.h"

enum { MOST_SEPARATE_SEARCHES = 8 };
#define LARGEST_MODULE MEGABYTES(1024)

typedef struct {
    Narrowing *narrowing;
    const ToolCall *call;
    PtxModule *module;
    Digest digest; /* of its text and the call */
    Bitset *statements;
    bool with_debug;
    /* The round under way: the items that it chooses among, and those that are always chosen. */
    VEC(size_t) items;
    const Bitset *fixed;
} PtxSearch;

static bool open_search(PtxSearch *search) {
    char *path = tool_call_input(search->call);
    Text text = {0};
    Error error = {0};
    if (file_read(path, LARGEST_MODULE, &text, &error))
        search->module = ptx_read(text_view(&text), &error);
    if (search->module) {
        search->statements = ptx_statements(search->module);
        search->digest = DIGEST(key_contents(path), key_list(&search->call->words));
    } else {
        narrowing_note(search->narrowing, "Its PTX could not be taken apart: %s.", error.message);
    }
    text_free(&text);
    free(path);
    return search->module != NULL;
}

static void close_search(PtxSearch *search) {
    ptx_free(search->module);
    free(search->statements);
}

static bool write_module(const PtxSearch *search, const Bitset *chosen, const char *path) {
    Bitset *closure = ptx_closure(search->module, chosen);
    char *text = ptx_write(search->module, closure, search->with_debug);
    bool written = file_write(path, text, search->narrowing->session->run->error);
    free(text);
    free(closure);
    return written;
}

static Bitset *items_of(const PtxSearch *search, const Bitset *parts) {
    Bitset *items = bitset_new(search->module->items.count);
    bitset_each (part, parts)
        bitset_add(items, search->items.items[part]);
    return items;
}

static Verdict try_parts(Task *task, void *self, const Bitset *parts) {
    const PtxSearch *search = self;
    Scratch scratch = scratch_new(search->narrowing->session);
    Bitset *chosen = items_of(search, parts);
    bitset_unite(chosen, search->fixed);
    char *path = path_join(scratch.folder, "candidate.ptx");
    bool shows = write_module(search, chosen, path) &&
                 tool_call_shows(task, search->narrowing, search->call, path);
    free(path);
    free(chosen);
    scratch_free(&scratch);
    bool halted = run_halted(task, search->narrowing->session->run);
    return (Verdict){.outcome = shows ? OUTCOME_FAIL : halted ? OUTCOME_CANCELLED : OUTCOME_PASS};
}

/* The fewest of `among` that fail beside `fixed`, or NULL. `hint` may be NULL. */
static Bitset *fewest_items(Task *task, PtxSearch *search, const Bitset *among, const Bitset *fixed,
                            const Bitset *hint) {
    Bitset *hinted = bitset_new(bitset_count(among));
    bitset_each (item, among) {
        if (hint && bitset_has(hint, item))
            bitset_add(hinted, search->items.count);
        vec_push(&search->items, item);
    }
    search->fixed = fixed;
    char *ranges = bitset_ranges(among), *fixed_ranges = bitset_ranges(fixed);
    Digest purpose = DIGEST(key_text(search->digest.hex), key_text(ranges),
                            key_number(search->with_debug), key_text(fixed_ranges));
    Bitset *parts =
        subset_search(task, search->narrowing->session->run,
                      &(SubsetProblem){narrowing_key(search->narrowing, purpose), hinted->size,
                                       hinted, true, .probe = try_parts, .self = search});
    Bitset *fewest = parts ? items_of(search, parts) : NULL;
    vec_free(&search->items);
    free(parts);
    free(fixed_ranges);
    free(ranges);
    free(hinted);
    return fewest;
}

/* Debug information is dropped unless the failure needs it. */
static Bitset *fewest_definitions(Task *task, PtxSearch *search, const Bitset *hint) {
    Bitset *all = ptx_definitions(search->module);
    Bitset *fewest = fewest_items(task, search, all, search->statements, hint);
    if (!fewest) {
        search->with_debug = true;
        fewest = fewest_items(task, search, all, search->statements, hint);
    }
    free(all);
    return fewest;
}

/* The kernels that are, or are not, among the names. */
static Bitset *kernels_by_name(const PtxModule *module, const StrList *names, bool among) {
    Map listed = {0};
    vec_each (name, names)
        map_put(&listed, *name, name);
    Bitset *kernels = bitset_new(module->items.count);
    for (size_t index = 0; index < module->items.count; index++)
        if (module->items.items[index].kind == PTX_KERNEL &&
            among == (map_get(&listed, module->items.items[index].name) != NULL))
            bitset_add(kernels, index);
    map_free(&listed, NULL);
    return kernels;
}

/* ptxas drops a function that nothing calls, so a fault in one shows only with some kernel. The
 * search finds one such kernel, and is repeated on the rest for the others. A limit that several
 * items exceed together is different: there, one set of them is the answer. */
static Bitset *items_at_fault(Task *task, PtxSearch *search) {
    Bitset *found = fewest_definitions(task, search, NULL);
    bool more = found && bitset_count(found) == 1;
    for (int left = MOST_SEPARATE_SEARCHES; more && left; left--) {
        PtxCallers known = ptx_callers(search->module, found);
        Bitset *rest = kernels_by_name(search->module, &known.kernels, false);
        Bitset *next = fewest_items(task, search, rest, search->statements, NULL);
        more = next && bitset_count(next) == 1;
        if (more)
            bitset_unite(found, next);
        free(next);
        free(rest);
        ptx_callers_free(&known);
    }
    if (more)
        narrowing_note(search->narrowing, "More kernels than these may reach the fault.");
    return found;
}

void ptx_name_kernels(Task *task, Narrowing *narrowing, const ToolCall *call) {
    PtxSearch search = {narrowing, .call = call};
    if (!open_search(&search))
        return;
    Bitset *targets = ptx_items_named(search.module, narrowing->finding->symbol);
    bool named = bitset_count(targets) > 0;
    if (!named) {
        free(targets);
        targets = items_at_fault(task, &search);
    }
    if (targets && (named || !run_halted(task, narrowing->session->run))) {
        PtxCallers callers = ptx_callers(search.module, targets);
        strlist_add_all(&narrowing->finding->narrow.kernels, &callers.kernels);
        if (named && callers.chain.count > 1)
            strlist_add_all(&narrowing->finding->narrow.call_chain, &callers.chain);
        ptx_callers_free(&callers);
    }
    free(targets);
    close_search(&search);
}

bool ptx_reduce(Task *task, Narrowing *narrowing, const ToolCall *call, const char *path) {
    PtxSearch search = {narrowing, .call = call};
    if (!open_search(&search))
        return false;
    const Narrowed *known = &narrowing->finding->narrow;
    StrList first_of_chain = {known->call_chain.items, .count = 1};
    Bitset *hint = kernels_by_name(
        search.module, known->call_chain.count ? &first_of_chain : &known->kernels, true);
    Bitset *chosen = fewest_definitions(task, &search, hint), *fewest = NULL;
    if (chosen) {
        Bitset *roots = bitset_copy(chosen);
        bitset_unite(chosen, search.statements);
        Bitset *among = ptx_closure(search.module, chosen);
        bitset_intersect(among, search.statements);
        fewest = fewest_items(task, &search, among, roots, NULL);
        if (fewest)
            bitset_unite(fewest, roots);
        free(among);
        free(roots);
    }
    bool written = chosen && write_module(&search, fewest ? fewest : chosen, path);
    free(fewest);
    free(chosen);
    free(hint);
    close_search(&search);
    return written;
}
