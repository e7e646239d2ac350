/* Reads commits newest first from both ends, until all that are left lie behind the good one.
 * As in git, those commits are called hidden. A node is an index into the walk's list of commits.
 */
#include "bisect/git/walk.h"

#include "base/str.h"

/* Clocks are sometimes wrong, so the walk goes this many commits further than dates call for. */
enum { EXTRA_COMMITS = 64 };

typedef struct {
    Walk *walk;
    const Repo *repo;
    uint32_t *table; /* node + 1 by id, in open addressing: uthash would double the memory */
    size_t table_size;
    NodeList queue; /* a heap, the newest on top */
    size_t wanted;  /* in the queue and not hidden */
} Walker;

static WalkNode *node_at(const Walker *walker, uint32_t node) {
    return &walker->walk->nodes.items[node];
}

/* The place that holds this id's node, or the empty one where it belongs. An id is a hash already.
 */
static uint32_t *table_place(const Walker *walker, const git_oid *id) {
    size_t at;
    memcpy(&at, id->id, sizeof at);
    for (;; at++) {
        uint32_t *place = &walker->table[at & (walker->table_size - 1)];
        if (!*place || git_oid_equal(&node_at(walker, *place - 1)->id, id))
            return place;
    }
}

static void grow_table(Walker *walker) {
    free(walker->table);
    walker->table_size = walker->table_size ? 2 * walker->table_size : 1024;
    walker->table = mem_alloc(walker->table_size, sizeof *walker->table);
    for (uint32_t node = 0; node < walker->walk->nodes.count; node++)
        *table_place(walker, &node_at(walker, node)->id) = node + 1;
}

static uint32_t node_for(Walker *walker, const git_oid *id) {
    if (2 * walker->walk->nodes.count >= walker->table_size)
        grow_table(walker);
    uint32_t *place = table_place(walker, id);
    if (!*place) {
        vec_push(&walker->walk->nodes, (WalkNode){.id = *id});
        *place = (uint32_t)walker->walk->nodes.count;
    }
    return *place - 1;
}

static bool newer(const Walker *walker, uint32_t left, uint32_t right) {
    int64_t left_time = node_at(walker, left)->time, right_time = node_at(walker, right)->time;
    return left_time != right_time ? left_time > right_time : left < right;
}

static void enqueue(Walker *walker, uint32_t node) {
    vec_push(&walker->queue, node);
    uint32_t *heap = walker->queue.items;
    size_t at = walker->queue.count - 1;
    for (; at && newer(walker, node, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = node;
    node_at(walker, node)->queued = true;
    walker->wanted += !node_at(walker, node)->hidden;
}

static uint32_t dequeue(Walker *walker) {
    uint32_t *heap = walker->queue.items, top = heap[0], last = heap[--walker->queue.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < walker->queue.count; at = child) {
        child += child + 1 < walker->queue.count && newer(walker, heap[child + 1], heap[child]);
        if (!newer(walker, heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    node_at(walker, top)->queued = false;
    walker->wanted -= !node_at(walker, top)->hidden;
    return top;
}

/* The seconds in "committer NAME <ADDRESS> SECONDS ZONE". */
static int64_t committer_time(const char *headers) {
    const char *line = strstr(headers, "\ncommitter ");
    const char *address_end = line ? memrchr(line, '>', strcspn(line + 1, "\n") + 1) : NULL;
    return address_end ? strtoll(address_end + 1, NULL, 10) : 0;
}

static void parse_commit(Walker *walker, uint32_t node, const char *text) {
    NodeList *parents = &walker->walk->parents;
    size_t first = parents->count;
    const char *line = strchrnul(text, '\n');
    for (git_oid id; str_starts(line, "\nparent ") && git_oid_fromstr(&id, line + 8) == 0;
         line += 8 + ID_LENGTH) {
        uint32_t parent = node_for(walker, &id);
        vec_push(parents, parent);
    }
    WalkNode *own = node_at(walker, node);
    own->parents_at = (uint32_t)first;
    own->parent_count = (uint32_t)(parents->count - first);
    own->time = committer_time(line);
}

/* Reads a commit's parents and date, and queues it. */
static void read_once(Walker *walker, uint32_t node) {
    if (node_at(walker, node)->read)
        return;
    node_at(walker, node)->read = true;
    git_odb_object *object = NULL;
    if (git_odb_read(&object, walker->repo->objects, &node_at(walker, node)->id) != 0) {
        node_at(walker, node)->missing = true;
        return;
    }
    parse_commit(walker, node, git_odb_object_data(object));
    git_odb_object_free(object);
    enqueue(walker, node);
}

/* It reaches the ancestors that have been read. read_parents hides the rest as they come. */
static void hide_with_ancestors(Walker *walker, uint32_t start) {
    NodeList stack = {0};
    vec_push(&stack, start);
    while (stack.count) {
        WalkNode *node = node_at(walker, stack.items[--stack.count]);
        if (node->hidden)
            continue;
        node->hidden = true;
        walker->wanted -= node->queued;
        for (uint32_t i = 0; i < node->parent_count; i++)
            vec_push(&stack, walker->walk->parents.items[node->parents_at + i]);
    }
    vec_free(&stack);
}

static void read_parents(Walker *walker, uint32_t node) {
    WalkNode child = *node_at(walker, node);
    for (uint32_t i = 0; i < child.parent_count; i++) {
        uint32_t parent = walker->walk->parents.items[child.parents_at + i];
        if (child.hidden)
            hide_with_ancestors(walker, parent);
        read_once(walker, parent);
    }
}

/* Takes commits from the queue until the last EXTRA_COMMITS were hidden and older than the whole
 * range, and nothing of the range is queued. Returns false if the range has more than `limit`
 * commits. */
static bool drain(Walker *walker, size_t limit) {
    int64_t oldest_wanted = INT64_MAX;
    size_t shown = 0;
    for (int extra = EXTRA_COMMITS; walker->queue.count && extra && shown <= limit;) {
        uint32_t next = dequeue(walker);
        const WalkNode *node = node_at(walker, next);
        shown += !node->hidden;
        if (!node->hidden && node->time < oldest_wanted)
            oldest_wanted = node->time;
        extra = walker->wanted || node->time >= oldest_wanted ? EXTRA_COMMITS : extra - 1;
        read_parents(walker, next);
    }
    return shown <= limit;
}

bool walk_run(Walk *walk, const Repo *repo, const git_oid *good, const git_oid *bad, size_t limit,
              Error *error) {
    *walk = (Walk){0};
    Walker walker = {.walk = walk, .repo = repo};
    hide_with_ancestors(&walker, node_for(&walker, good));
    walk->bad = node_for(&walker, bad);
    read_once(&walker, 0); /* the good commit, whose node was made first */
    read_once(&walker, walk->bad);
    bool within = drain(&walker, limit);
    free(walker.table);
    vec_free(&walker.queue);
    return within ||
           fail_input(error, "the range has over %zu commits; start from a later one", limit);
}

void walk_free(Walk *walk) {
    vec_free(&walk->nodes);
    vec_free(&walk->parents);
}
