/* Turns a walk into a range: finds its old ends, and numbers its commits parents first. */
#include "bisect/git/range.h"

#include "base/str.h"
#include "bisect/git/walk.h"

typedef struct {
    const Walk *walk;
    bool first_parent;
    NodeList order;
    uint32_t *place; /* of each node in `order`, plus one */
} Numbering;

static uint32_t parent_of(const Walk *walk, uint32_t node, uint32_t which) {
    return walk->parents.items[walk->nodes.items[node].parents_at + which];
}

static uint32_t parents_followed(const Numbering *numbering, uint32_t node) {
    uint32_t count = numbering->walk->nodes.items[node].parent_count;
    return numbering->first_parent && count > 1 ? 1 : count;
}

static void number(Numbering *numbering, uint32_t node) {
    vec_push(&numbering->order, node);
    numbering->place[node] = (uint32_t)numbering->order.count;
}

static bool refuse_gap(const Repo *repo, const git_oid *id, Error *error) {
    if (git_repository_is_shallow(repo->git) != 1)
        return repo_fail_missing(repo, id, error);
    return fail_input(error,
                      "%s is a shallow clone, and lacks part of this range. Fetch the rest:\n"
                      "  git -C %s fetch --unshallow",
                      repo->top, repo->word);
}

static bool number_ancestors(Numbering *numbering, const Repo *repo, Error *error) {
    const Walk *walk = numbering->walk;
    NodeList stack = {0};
    vec_push(&stack, walk->bad);
    bool whole = true;
    while (stack.count && whole) {
        uint32_t node = stack.items[stack.count - 1];
        size_t depth = stack.count;
        if (walk->nodes.items[node].missing)
            whole = refuse_gap(repo, &walk->nodes.items[node].id, error);
        for (uint32_t which = parents_followed(numbering, node); which--;) {
            uint32_t parent = parent_of(walk, node, which);
            if (!walk->nodes.items[parent].hidden && !numbering->place[parent])
                vec_push(&stack, parent);
        }
        if (stack.count == depth && !numbering->place[stack.items[--stack.count]])
            number(numbering, node);
    }
    vec_free(&stack);
    return whole;
}

/* The commits just outside the range: ancestors of GOOD that are parents of commits inside it. */
static Bitset *boundary_of(const Walk *walk) {
    Bitset *boundary = bitset_new(walk->nodes.count);
    for (uint32_t node = 0; node < walk->nodes.count; node++)
        for (uint32_t i = 0; i < walk->nodes.items[node].parent_count; i++)
            if (!walk->nodes.items[node].hidden &&
                walk->nodes.items[parent_of(walk, node, i)].hidden)
                bitset_add(boundary, parent_of(walk, node, i));
    return boundary;
}

static void drop_ancestors_of_members(const Walk *walk, Bitset *nodes) {
    Bitset *behind = bitset_new(nodes->size);
    NodeList stack = {0};
    bitset_each (node, nodes)
        vec_push(&stack, (uint32_t)node);
    while (stack.count) {
        uint32_t node = stack.items[--stack.count];
        for (uint32_t i = 0; i < walk->nodes.items[node].parent_count; i++) {
            uint32_t parent = parent_of(walk, node, i);
            if (!bitset_has(behind, parent))
                vec_push(&stack, parent);
            bitset_add(behind, parent);
        }
    }
    bitset_subtract(nodes, behind);
    vec_free(&stack);
    free(behind);
}

/* The old ends are the merge bases of GOOD and BAD. When only first parents are followed, the one
 * old end is the commit where that line enters GOOD's history. */
static void number_old_ends(Numbering *numbering) {
    const Walk *walk = numbering->walk;
    uint32_t node = walk->bad;
    while (!walk->nodes.items[node].hidden && walk->nodes.items[node].parent_count)
        node = parent_of(walk, node, 0);
    if (numbering->first_parent && walk->nodes.items[node].hidden) {
        number(numbering, node);
        return;
    }
    Bitset *bases = boundary_of(walk);
    if (bitset_has(bases, 0)) {
        number(numbering, 0);
    } else {
        drop_ancestors_of_members(walk, bases);
        bitset_each (base, bases)
            number(numbering, (uint32_t)base);
    }
    free(bases);
}

static void fill(Range *range, const Numbering *numbering) {
    const Walk *walk = numbering->walk;
    range->count = numbering->order.count;
    range->ids = mem_alloc(range->count, sizeof *range->ids);
    range->parent_start = mem_alloc(range->count + 1, sizeof *range->parent_start);
    range->parents = mem_alloc(walk->parents.count + 1, sizeof *range->parents);
    uint32_t edges = 0;
    for (size_t at = 0; at < range->count; at++) {
        uint32_t node = numbering->order.items[at];
        range->ids[at] = walk->nodes.items[node].id;
        for (uint32_t i = 0; at >= range->old_count && i < parents_followed(numbering, node); i++)
            if (numbering->place[parent_of(walk, node, i)])
                range->parents[edges++] = numbering->place[parent_of(walk, node, i)] - 1;
        range->parent_start[at + 1] = edges;
    }
}

static bool check_direction(const Walk *walk, Error *error) {
    CommitName good = commit_short_name(&walk->nodes.items[0].id),
               bad = commit_short_name(&walk->nodes.items[walk->bad].id);
    if (walk->bad == 0)
        return fail_input(error, "both ends of the range are %s; write OLDER..NEWER", good.text);
    return !walk->nodes.items[walk->bad].hidden ||
           fail_input(error,
                      "%s is an ancestor of %s; write the older commit first, and add --find-fix "
                      "to find where a failure went away",
                      bad.text, good.text);
}

static bool check_old_ends(const Numbering *numbering, size_t count, const Repo *repo,
                           Error *error) {
    for (size_t at = 0; at < count; at++) {
        const WalkNode *end = &numbering->walk->nodes.items[numbering->order.items[at]];
        if (end->missing)
            return refuse_gap(repo, &end->id, error);
    }
    return count || fail_input(error, "the ends of the range share no history; name two commits "
                                      "of one project");
}

Range *range_load(const Repo *repo, const git_oid *good, const git_oid *bad, bool first_parent,
                  Error *error) {
    Walk walk;
    Range *range = NULL;
    if (walk_run(&walk, repo, good, bad, MOST_COMMITS, error) && check_direction(&walk, error)) {
        Numbering numbering = {.walk = &walk,
                               .first_parent = first_parent,
                               .place = mem_alloc(walk.nodes.count, sizeof(uint32_t))};
        number_old_ends(&numbering);
        size_t old_count = numbering.order.count;
        if (number_ancestors(&numbering, repo, error) &&
            check_old_ends(&numbering, old_count, repo, error)) {
            range = mem_alloc(1, sizeof *range);
            *range = (Range){.good = *good, .old_count = old_count, .first_parent = first_parent};
            fill(range, &numbering);
        }
        vec_free(&numbering.order);
        free(numbering.place);
    }
    walk_free(&walk);
    return range;
}

void range_free(Range *range) {
    if (!range)
        return;
    free(range->ids);
    free(range->parent_start);
    free(range->parents);
    free(range);
}

size_t range_find(const Range *range, const git_oid *id) {
    for (size_t at = 0; at < range->count; at++)
        if (git_oid_equal(&range->ids[at], id))
            return at;
    return NOT_IN_RANGE;
}

void range_add_descendants(const Range *range, Bitset *commits) {
    for (size_t at = bitset_next(commits, 0); at < range->count; at++)
        for (uint32_t edge = range->parent_start[at]; edge < range->parent_start[at + 1]; edge++)
            if (bitset_has(commits, range->parents[edge]))
                bitset_add(commits, at);
}

size_t range_merge_of(const Range *range, size_t commit) {
    Bitset *holders = bitset_new(range->count);
    bitset_add(holders, commit);
    range_add_descendants(range, holders);
    size_t at = range->count - 1;
    /* First parents are numbered first, so that line starts right after the old ends. */
    while (at > range->old_count && bitset_has(holders, range->parents[range->parent_start[at]]))
        at = range->parents[range->parent_start[at]];
    free(holders);
    return at == commit ? NOT_IN_RANGE : at;
}

static int compare_ids(const void *left, const void *right) {
    return git_oid_cmp(left, right);
}

static bool select_between(const Range *range, const Repo *repo, const git_oid *from,
                           const git_oid *to, Bitset *selected, Error *error) {
    Walk walk;
    bool walked = walk_run(&walk, repo, from, to, MOST_COMMITS, error);
    size_t count = 0;
    git_oid *ids = mem_alloc(walk.nodes.count, sizeof *ids);
    vec_each (node, &walk.nodes)
        if (!node->hidden)
            ids[count++] = node->id;
    qsort(ids, count, sizeof *ids, compare_ids);
    for (size_t at = 0; at < range->count; at++)
        if (bsearch(&range->ids[at], ids, count, sizeof *ids, compare_ids))
            bitset_add(selected, at);
    free(ids);
    walk_free(&walk);
    return walked;
}

bool range_select(const Range *range, const Repo *repo, const char *revisions, Bitset *selected,
                  Error *error) {
    git_oid from, to;
    if (strstr(revisions, ".."))
        return repo_resolve_range(repo, revisions, &from, &to, error) &&
               select_between(range, repo, &from, &to, selected, error);
    if (!repo_resolve(repo, revisions, &to, error))
        return false;
    size_t at = range_find(range, &to);
    if (at != NOT_IN_RANGE)
        bitset_add(selected, at);
    return true;
}
