/* What happens on disk around the run of an edge. The order is what survives a kill or a power
 * cut: the log disowns the outputs before they are touched, and vouches for them again only after
 * they are on the disk. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/ninja/work.h"

/* An output outside the build may be a file of the user's checkout. The log disowns it anyway. */
static void remove_outputs(NinjaPlan *plan, const Edge *edge) {
    Nodes outputs = edge_outputs(edge);
    vec_each (output, &outputs) {
        char *path = ninja_absolute(plan->graph, (*output)->path);
        if (path_below(path, plan->graph->folder))
            unlink(path);
        ninja_set_time(plan, *output, 0);
        free(path);
    }
}

static void remove_named(const NinjaGraph *graph, const Edge *edge, const char *variable) {
    char *path = ninja_edge_path(edge, variable);
    if (path)
        unlinkat(graph->folder_descriptor, path, 0);
    free(path);
}

static bool make_folder_for(const NinjaGraph *graph, const char *file, Error *error) {
    char *path = path_join(graph->folder, file);
    bool made = folder_make_for(path, error);
    free(path);
    return made;
}

static bool make_folders(const NinjaGraph *graph, const Edge *edge, Error *error) {
    char *depfile = ninja_edge_path(edge, "depfile");
    bool made = (graph->log.sound || folder_make_for(graph->log.path, error)) &&
                (!depfile || make_folder_for(graph, depfile, error));
    free(depfile);
    Nodes outputs = edge_outputs(edge);
    vec_each (output, &outputs)
        made = made && make_folder_for(graph, (*output)->path, error);
    return made;
}

static bool write_response(const NinjaGraph *graph, const Edge *edge, Error *error) {
    char *path = ninja_edge_path(edge, "rspfile");
    if (!path)
        return true;
    str_set(&path, path_join(graph->folder, path));
    char *response = ninja_edge_value(edge, "rspfile_content", NULL);
    bool written = folder_make_for(path, error) && file_write(path, response, error);
    free(response);
    free(path);
    return written;
}

/* The log's new time stamp is the start time by the clock of the build's file system. */
static bool disown_outputs(NinjaPlan *plan, size_t index, Error *error) {
    NinjaGraph *graph = plan->graph;
    const Edge *edge = &graph->edges.items[index];
    LogEntry last = edge->nodes.items[0]->log;
    bool vouched_for = last.present && last.hash != UNFINISHED_HASH;
    /* A generator that keeps what it finds must not find half a file. */
    if (last.present && !vouched_for)
        remove_outputs(plan, edge);
    LogEntry unfinished = {.milliseconds = last.milliseconds, .hash = UNFINISHED_HASH};
    if (!ninja_log_record(graph, edge, unfinished, error))
        return false;
    struct stat status;
    if ((vouched_for && fdatasync(graph->log.descriptor) != 0) ||
        fstat(graph->log.descriptor, &status) != 0)
        return fail_machine(error, "cannot write %s: %s", graph->log.path, strerror(errno));
    plan->work[index].started = nanoseconds_of(status.st_mtim);
    return true;
}

bool ninja_plan_begin(NinjaPlan *plan, size_t edge, Error *error) {
    NinjaGraph *graph = plan->graph;
    const Edge *own = &graph->edges.items[edge];
    return ninja_refresh(graph, error) && make_folders(graph, own, error) &&
           disown_outputs(plan, edge, error) && write_response(graph, own, error);
}

static bool sync_output(const NinjaGraph *graph, const Node *output, Error *error) {
    int descriptor =
        openat(graph->folder_descriptor, output->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    bool synced = fdatasync(descriptor) == 0 || errno == EINVAL ||
                  fail_machine(error, "cannot write %s in %s: %s", output->path, graph->folder,
                               strerror(errno));
    close(descriptor);
    return synced;
}

static bool record_outputs(NinjaPlan *plan, size_t index, const Nodes *headers, Error *error) {
    const Edge *edge = &plan->graph->edges.items[index];
    Nodes outputs = edge_outputs(edge);
    vec_each (output, &outputs) {
        int64_t before = ninja_time(plan, *output);
        ninja_set_time(plan, *output, 0);
        int64_t after = ninja_time(plan, *output);
        plan->work[index].changed |= !edge->restat || after != before;
        if (!sync_output(plan->graph, *output, error) ||
            (edge->logs_deps &&
             !ninja_deps_record(plan->graph, *output, after == MISSING_FILE ? 0 : after, headers,
                                error)))
            return false;
    }
    return true;
}

bool ninja_record_success(NinjaPlan *plan, size_t edge, double seconds, const StrList *headers,
                          Error *error) {
    NinjaGraph *graph = plan->graph;
    Edge *own = &graph->edges.items[edge];
    Nodes nodes = {0};
    vec_each (path, headers) {
        Node *header = ninja_node(graph, *path);
        ninja_time(plan, header); /* so that a later change of its contents shows */
        vec_push(&nodes, header);
    }
    bool recorded = ninja_refresh(graph, error) && ninja_save_sources(graph, error) &&
                    record_outputs(plan, edge, &nodes, error) &&
                    ninja_log_record(graph, own,
                                     (LogEntry){.milliseconds = (uint32_t)(seconds * 1000),
                                                .time = plan->work[edge].started,
                                                .hash = ninja_edge_hash(graph, own)},
                                     error);
    vec_free(&nodes);
    ninja_plan_settle(plan, edge, recorded ? WORK_DONE : WORK_FAILED);
    return recorded;
}

bool ninja_plan_succeeded(NinjaPlan *plan, size_t edge, double seconds, Error *error) {
    const Edge *own = &plan->graph->edges.items[edge];
    StrList headers = {0};
    ninja_read_depfile(plan->graph, own, &headers);
    bool recorded = ninja_record_success(plan, edge, seconds, &headers, error);
    strlist_free(&headers);
    if (own->logs_deps)
        remove_named(plan->graph, own, "depfile");
    remove_named(plan->graph, own, "rspfile");
    return recorded;
}

void ninja_plan_failed(NinjaPlan *plan, size_t edge) {
    remove_outputs(plan, &plan->graph->edges.items[edge]);
    ninja_plan_settle(plan, edge, WORK_FAILED);
}

void ninja_plan_requeue(NinjaPlan *plan, size_t edge) {
    remove_outputs(plan, &plan->graph->edges.items[edge]);
    ninja_plan_settle(plan, edge, WORK_READY);
}
