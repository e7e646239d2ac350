/* Takes over objects from another build of the same sources, in place of compiling them. */
#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/ninja/work.h"

typedef struct {
    NinjaPlan *plan, *donor_plan;
    const NinjaGraph *graph, *donor;
    Map verdicts; /* by the donor's path: non-NULL if our file of that name says the same */
} Adoption;

static bool same_but_for_folder(const Adoption *adoption, const Edge *ours, const Edge *theirs,
                                const char *variable) {
    /* The longer folder first, in case it lies within the other. */
    bool ours_longer = strlen(adoption->graph->folder) > strlen(adoption->donor->folder);
    const char *longer = (ours_longer ? adoption->graph : adoption->donor)->folder;
    const char *shorter = (ours_longer ? adoption->donor : adoption->graph)->folder;
    char *values[] = {ninja_edge_value(ours, variable, NULL),
                      ninja_edge_value(theirs, variable, NULL)};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        str_set(&values[i], str_replace(values[i], longer, shorter));
    bool same = str_equal(values[0], values[1]);
    free(values[0]);
    free(values[1]);
    return same;
}

static bool same_contents(const char *left, const char *right) {
    return path_exists(left) && path_exists(right) &&
           str_equal(DIGEST(key_contents(left)).hex, DIGEST(key_contents(right)).hex);
}

/* Our name for a file that the donor's compile read, or NULL if ours differs. */
static char *counterpart(Adoption *adoption, const char *path) {
    const char *inside = *path == '/' ? path_below(path, adoption->donor->folder) : path;
    if (!inside)
        return str_dup(path);
    char *ours = ninja_absolute(adoption->graph, inside);
    char *theirs = ninja_absolute(adoption->donor, inside);
    if (map_get(&adoption->verdicts, path) || same_contents(ours, theirs))
        map_put(&adoption->verdicts, path, adoption);
    else
        str_set(&ours, NULL);
    if (ours && *path != '/')
        str_set(&ours, str_dup(path));
    free(theirs);
    return ours;
}

static bool add_counterparts(Adoption *adoption, Nodes nodes, StrList *paths) {
    vec_each (node, &nodes) {
        char *path = counterpart(adoption, (*node)->path);
        if (!path)
            return false;
        strlist_take(paths, path);
    }
    return true;
}

/* Whether the donor's object is what this compile would make; then `headers` are those it read. */
static bool donor_has(Adoption *adoption, size_t edge, size_t donated, StrList *headers) {
    const Edge *ours = &adoption->graph->edges.items[edge];
    const Edge *theirs = &adoption->donor->edges.items[donated];
    Error unusable = {0};
    StrList inputs = {0};
    bool has = ours->logs_deps && edge_outputs(ours).count == 1 &&
               same_but_for_folder(adoption, ours, theirs, "command") &&
               same_but_for_folder(adoption, ours, theirs, "rspfile_content") &&
               ninja_plan_want(adoption->donor_plan, donated, SHARED_GROUP, &unusable) &&
               adoption->donor_plan->work[donated].state == WORK_DONE &&
               add_counterparts(adoption, edge_nodes(theirs, PART_INPUTS, PART_IMPLICIT_INPUTS),
                                &inputs) &&
               ninja_find_headers(adoption->donor_plan, theirs) &&
               add_counterparts(adoption, adoption->donor_plan->headers, headers);
    strlist_free(&inputs);
    return has;
}

static bool copy_object(const Adoption *adoption, const char *object, Error *error) {
    char *from = path_join(adoption->donor->folder, object);
    char *to = path_join(adoption->graph->folder, object);
    bool copied = file_copy(from, to, error);
    free(to);
    free(from);
    return copied;
}

static bool try_edge(Adoption *adoption, size_t edge, Error *error) {
    const char *object = ninja_edge_output(adoption->graph, edge);
    size_t donated = *object == '/' ? NO_EDGE : ninja_edge_making(adoption->donor, object);
    StrList headers = {0};
    bool sound = true;
    if (ninja_edge_kind(adoption->graph, edge) == EDGE_COMPILE && donated != NO_EDGE &&
        donor_has(adoption, edge, donated, &headers))
        sound = ninja_plan_begin(adoption->plan, edge, error) &&
                copy_object(adoption, object, error) &&
                ninja_record_success(adoption->plan, edge,
                                     ninja_edge_seconds(adoption->donor, donated), &headers, error);
    else
        ninja_plan_settle(adoption->plan, edge, WORK_FAILED);
    strlist_free(&headers);
    return sound;
}

bool ninja_adopt_objects(NinjaGraph *graph, NinjaGraph *donor, int64_t stale_until, Error *error) {
    Adoption adoption = {
        .plan = ninja_plan_new(graph, &(NinjaPlanSpec){0}),
        .donor_plan = ninja_plan_new(donor, &(NinjaPlanSpec){.compiles_stale_until = stale_until}),
        .graph = graph,
        .donor = donor};
    bool sound = true;
    for (size_t edge = 0; sound && edge < graph->edges.count; edge++)
        if (ninja_edge_kind(graph, edge) == EDGE_COMPILE)
            sound = ninja_plan_want(adoption.plan, edge, SHARED_GROUP, error);
    for (size_t edge; sound && (edge = ninja_plan_next(adoption.plan)) != NO_EDGE;)
        sound = try_edge(&adoption, edge, error);
    map_free(&adoption.verdicts, NULL);
    ninja_plan_free(adoption.donor_plan);
    ninja_plan_free(adoption.plan);
    return sound;
}
