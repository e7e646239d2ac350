#include "build/suites/records/records.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "build/ninja/depfile.h"
#include "build/process/environment.h"
#include "build/suites/records/store.h"

/* File servers' clocks differ a little from ours. */
static const int64_t CLOCK_TOLERANCE = INT64_C(60) * 1000 * 1000 * 1000;

struct Records {
    RecordsSpec spec;
    BuildContext build;
    char *folder;    /* of the records */
    double *seconds; /* by edge */
    Bitset *ran, *reused;
};

static char *record_path(const Records *records, size_t edge) {
    return str_format("%s/%016" PRIx64, records->folder,
                      hash_text(ninja_edge_output(records->spec.graph, edge)));
}

static StepRecord read_record(const Records *records, size_t edge) {
    char *path = record_path(records, edge);
    StepRecord record = step_record_read(path);
    free(path);
    return record;
}

static bool write_record(Records *records, size_t edge, const StepRecord *record, Error *error) {
    char *path = record_path(records, edge);
    bool written =
        files_save(records->build.files, error) && step_record_write(path, record, error);
    records->seconds[edge] = record->seconds;
    free(path);
    return written;
}

/* NULL if the edge has none. */
static char *depfile_path(const Records *records, size_t edge) {
    char *path = ninja_edge_variable(records->spec.graph, edge, "depfile");
    if (path)
        str_set(&path, path_join(records->build.folder, path));
    return path;
}

/* ninja's log counts the time that an edge waited for us, so it speaks only for its own steps. */
static void load_seconds(Records *records) {
    const NinjaGraph *graph = records->spec.graph;
    records->seconds = ninja_logged_seconds(graph, records->build.folder);
    for (size_t edge = 0; edge < ninja_edge_count(graph); edge++) {
        if (ninja_edge_kind(graph, edge) == EDGE_PHONY)
            continue;
        char *path = record_path(records, edge);
        StepRecord record = step_record_read_heading(path);
        if (record.state != RECORD_NONE)
            records->seconds[edge] = record.seconds;
        free(path);
    }
}

Records *records_open(const RecordsSpec *spec, Error *error) {
    Records *records = mem_alloc(1, sizeof *records);
    char *table = path_join(spec->own, "files"), *steps = path_join(spec->own, "steps");
    const Ninja *ninja = spec->ninja;
    StrList variables = environment_for_build(ninja->env);
    *records =
        (Records){*spec, .build = {spec->graph, spec->toolchain, ninja->env, spec->source,
                                   ninja->folder, files_open(table, spec->source, ninja->folder),
                                   .variables = hash_text(DIGEST(key_list(&variables)).hex)}};
    vec_each (tool, &spec->toolchain->files) {
        map_put(&records->build.tools, *tool, *tool);
        if (path_is_program(*tool))
            map_put(&records->build.tools, path_name(*tool), *tool);
    }
    records->folder = steps;
    records->ran = bitset_new(ninja_edge_count(spec->graph));
    records->reused = bitset_copy(records->ran);
    load_seconds(records);
    if (!folder_make(steps, error) || !files_save(records->build.files, error)) {
        records_close(records);
        records = NULL;
    }
    strlist_free(&variables);
    free(table);
    return records;
}

void records_close(Records *records) {
    if (!records)
        return;
    files_close(records->build.files);
    map_free(&records->build.tools, NULL);
    free(records->seconds);
    free(records->ran);
    free(records->reused);
    free(records->folder);
    free(records);
}

/* What a custom command writes into the source folder may be a file of the user's checkout. */
static bool may_remove(const Records *records, size_t edge, const KnownFile *output) {
    const char *build = records->build.folder;
    if (ninja_edge_kind(records->spec.graph, edge) != EDGE_OTHER)
        return true;
    char *path = str_dup(output->path);
    path_normalise(path);
    bool in_source =
        path_below(records->spec.source, build) && path_below(path, records->spec.source);
    bool removable = path_below(path, build) && !in_source;
    free(path);
    return removable;
}

static void remove_outputs(Records *records, size_t edge, const StepFiles *step) {
    vec_each_pointer (output, &step->outputs)
        if (may_remove(records, edge, output))
            unlink(output->path);
}

static bool outputs_intact(Records *records, const StepFiles *step, const StepRecord *record) {
    bool intact = record->outputs.count == step->outputs.count;
    for (size_t i = 0; intact && i < step->outputs.count; i++)
        intact = files_contents(records->build.files, step->outputs.items[i]) ==
                 record->outputs.items[i].contents;
    return intact;
}

static bool inputs_hold(Records *records, const StepFiles *step, const StepRecord *record) {
    return record->state == RECORD_PASSED && record->command == step->command &&
           record->inputs == step_files_hash(&records->build, step, record);
}

/* ninja's word does not cover other tools or variables, nor an output from a clock that ran ahead,
 * which looks newer than any later edit. */
static bool is_credible(const Records *records, size_t edge, const StepFiles *step) {
    const Toolchain *toolchain = records->spec.toolchain;
    int64_t time = step->outputs.items[0]->time;
    int64_t stale_until = ninja_edge_kind(records->spec.graph, edge) == EDGE_LINK
                              ? toolchain->links_stale_until
                              : toolchain->compiles_stale_until;
    return !records->spec.distrust && time <= time_now() + CLOCK_TOLERANCE &&
           !(step->runs_tools && time <= stale_until);
}

/* A generator may leave alone an output that has not changed, and so spare its users. It keeps that
 * chance if ninja is going to run it in any case. */
static bool ninja_will_run(const Records *records, size_t edge, const StepFiles *step) {
    char *path = record_path(records, edge);
    int64_t recorded = file_time(path);
    free(path);
    bool will = false;
    vec_each_pointer (input, &step->declared)
        will |= input->kind == FILE_MISSING ||
                (input->time > recorded && input->time > step->outputs.items[0]->time);
    return will && ninja_edge_kind(records->spec.graph, edge) == EDGE_OTHER;
}

static Standing review(Records *records, size_t edge, const StepFiles *step,
                       const StepRecord *record, bool removes) {
    const KnownFile *output = step->outputs.items[0];
    bool ours = record->state == RECORD_PASSED && record->output_time == output->time;
    if (output->kind == FILE_MISSING)
        return record->state == RECORD_FAILED ? STANDING_FAILED : STANDING_MISSING;
    if (ours && inputs_hold(records, step, record) &&
        (!step->replayable || outputs_intact(records, step, record)))
        return STANDING_CURRENT;
    if (!ours && record->state != RECORD_STARTED && is_credible(records, edge, step))
        return STANDING_UNRECORDED;
    if (removes && (!ours || !ninja_will_run(records, edge, step)))
        remove_outputs(records, edge, step);
    return STANDING_MISSING;
}

/* ninja's request does not tell twins apart, so neither of them can have a record. */
static bool can_have_record(const Records *records, size_t edge) {
    return ninja_edge_kind(records->spec.graph, edge) != EDGE_PHONY &&
           !ninja_edge_has_twin(records->spec.graph, edge);
}

static Standing *review_edges(Records *records, const Bitset *edges, bool removes) {
    Standing *standings = mem_alloc(edges->size + 1, sizeof *standings);
    files_refresh(records->build.files);
    bitset_each (edge, edges) {
        standings[edge] = STANDING_MISSING;
        if (!can_have_record(records, edge))
            continue;
        StepFiles step = step_files_of(&records->build, edge);
        StepRecord record = read_record(records, edge);
        standings[edge] = review(records, edge, &step, &record, removes);
        if (!removes && standings[edge] == STANDING_CURRENT && step.replayable)
            store_put(&records->spec.store, &step, &record);
        step_record_free(&record);
        step_files_free(&step);
    }
    return standings;
}

/* Completes the record of a step whose outputs are in place, and writes it. */
static bool save_passed(Records *records, size_t edge, const StepFiles *step, StepRecord *record,
                        Error *error) {
    if (step_files_incomplete(&records->build, step, record))
        record->inputs = 0;
    step_files_tie(&records->build, step, record);
    record->state = RECORD_PASSED;
    record->command = step->command;
    record->output_time = step->outputs.items[0]->time;
    record->outputs.count = 0;
    bool storable = step->replayable && record->inputs;
    vec_each_pointer (output, &step->outputs) {
        uint64_t contents = step->replayable ? files_contents(records->build.files, output) : 0;
        vec_push(&record->outputs, (RecordedOutput){contents, output->mode});
        storable &= output->kind == FILE_REGULAR;
    }
    if (storable)
        store_put(&records->spec.store, step, record);
    return write_record(records, edge, record, error);
}

static void set_headers(const Records *records, StepRecord *record, const StrList *headers) {
    strlist_free(&record->headers);
    vec_each (header, headers)
        strlist_take(&record->headers, files_portable(records->build.files, *header));
}

typedef struct {
    Records *records;
    Error *error;
} Adoption;

/* ninja folds ".." in the names of headers, which can leave the name of no file. */
static void adopt(void *self, size_t edge, const StrList *headers) {
    Adoption *adoption = self;
    Records *records = adoption->records;
    StepFiles step = step_files_of(&records->build, edge);
    bool found = !adoption->error->status && step.outputs.items[0]->kind != FILE_MISSING;
    vec_each (header, headers)
        found = found && files_get(records->build.files, *header)->kind != FILE_MISSING;
    StepRecord record = {.seconds = records->seconds[edge]};
    if (found) {
        set_headers(records, &record, headers);
        record.inputs = step_files_hash(&records->build, &step, &record);
        save_passed(records, edge, &step, &record, adoption->error);
        if (records->spec.ninja->hooked)
            bitset_add(records->reused, edge);
    }
    step_record_free(&record);
    step_files_free(&step);
}

bool records_adopt(Task *task, Records *records, const Bitset *edges, Error *error) {
    const NinjaGraph *graph = records->spec.graph;
    Adoption adoption = {records, error};
    Bitset *logged = bitset_new(edges->size);
    files_refresh(records->build.files);
    bitset_each (edge, edges) {
        char *deps = ninja_edge_variable(graph, edge, "deps"),
             *depfile = depfile_path(records, edge);
        StrList headers = {0};
        if (can_have_record(records, edge) && deps)
            bitset_add(logged, edge);
        else if (can_have_record(records, edge) && (!depfile || depfile_read(depfile, &headers)))
            adopt(&adoption, edge, &headers);
        strlist_free(&headers);
        free(depfile);
        free(deps);
    }
    if (bitset_count(logged))
        ninja_read_headers(task, records->spec.ninja, graph, logged, adopt, &adoption);
    free(logged);
    return !error->status;
}

static Standing *review_and_adopt(Task *task, Records *records, const Bitset *edges, bool removes,
                                  Error *error) {
    Standing *standings = review_edges(records, edges, removes);
    Bitset *unrecorded = bitset_new(edges->size);
    bitset_each (edge, edges)
        if (standings[edge] == STANDING_UNRECORDED)
            bitset_add(unrecorded, edge);
    if (bitset_count(unrecorded)) {
        Bitset *clean = ninja_clean_edges(task, records->spec.ninja, records->spec.graph);
        bitset_intersect(unrecorded, clean);
        records_adopt(task, records, unrecorded, error);
        free(clean);
    }
    bitset_each (edge, unrecorded)
        standings[edge] = STANDING_CURRENT;
    bitset_each (edge, edges)
        if (standings[edge] == STANDING_CURRENT)
            bitset_add(records->reused, edge);
    files_save(records->build.files, error);
    free(unrecorded);
    return standings;
}

Standing *records_review(Task *task, Records *records, const Bitset *edges, Error *error) {
    return review_and_adopt(task, records, edges, true, error);
}

bool records_share(Task *task, Records *records, Error *error) {
    Bitset *objects = bitset_new(ninja_edge_count(records->spec.graph));
    for (size_t edge = 0; edge < objects->size; edge++)
        if (ninja_edge_kind(records->spec.graph, edge) == EDGE_COMPILE)
            bitset_add(objects, edge);
    free(review_and_adopt(task, records, objects, false, error));
    free(objects);
    return !error->status;
}

static bool write_depfile(const Records *records, size_t edge, const StepRecord *record) {
    char *path = depfile_path(records, edge);
    if (!path)
        return true;
    StrList headers = {0};
    vec_each (header, &record->headers)
        strlist_take(&headers, files_local(records->build.files, *header));
    char *text = depfile_text(ninja_edge_output(records->spec.graph, edge), &headers);
    bool written = file_write(path, text, &(Error){0});
    free(text);
    strlist_free(&headers);
    free(path);
    return written;
}

/* The outputs get a new time stamp, or ninja would ask for them again on every run. */
static bool finish_replay(Records *records, size_t edge, const StepFiles *step,
                          StepRecord *record) {
    vec_each_pointer (output, &step->outputs)
        if (utimensat(AT_FDCWD, output->path, NULL, 0) != 0)
            return false;
    record->output_time = file_time(step->outputs.items[0]->path);
    return write_depfile(records, edge, record) && write_record(records, edge, record, &(Error){0});
}

bool records_replay(Records *records, size_t edge) {
    files_refresh(records->build.files);
    StepFiles step = step_files_of(&records->build, edge);
    StepRecord record = read_record(records, edge);
    bool possible = step.replayable && can_have_record(records, edge);
    bool found =
        possible && outputs_intact(records, &step, &record) && inputs_hold(records, &step, &record);
    if (possible && !found) {
        step_record_free(&record);
        found = store_restore(&records->spec.store, &records->build, &step, &record);
    }
    found = found && finish_replay(records, edge, &step, &record);
    if (found)
        bitset_add(records->reused, edge);
    step_record_free(&record);
    step_files_free(&step);
    return found;
}

/* The old outputs go first, because a tool that wrote into them would change the store's too. */
bool records_begin(Records *records, size_t edge, Error *error) {
    if (!can_have_record(records, edge))
        return true;
    StepFiles step = step_files_of(&records->build, edge);
    StepRecord record = read_record(records, edge);
    bitset_add(records->ran, edge);
    record.state = RECORD_STARTED;
    record.seconds = records->seconds[edge];
    bool begun = write_record(records, edge, &record, error);
    char *depfile = depfile_path(records, edge);
    if (step.replayable)
        remove_outputs(records, edge, &step);
    if (step.replayable && depfile)
        unlink(depfile);
    free(depfile);
    step_record_free(&record);
    step_files_free(&step);
    return begun;
}

static bool changed_since(const KnownFile *file, int64_t start) {
    return file->kind == FILE_REGULAR && file->time > start &&
           file->time <= time_now() + CLOCK_TOLERANCE;
}

/* If an input was edited while the step ran, nobody knows which version it saw. A file that the
 * command only names is taken to have been written by the step itself. */
static void hash_inputs(Records *records, const StepFiles *step, const StrList *headers,
                        int64_t start, StepRecord *record) {
    bool edited = false;
    vec_each_pointer (input, &step->declared)
        edited |= changed_since(input, start);
    vec_each (header, headers)
        edited |= changed_since(files_get(records->build.files, *header), start);
    strlist_free(&record->written);
    vec_each_pointer (file, &step->named)
        if (file->time == start || changed_since(file, start))
            strlist_take(&record->written, files_portable(records->build.files, file->path));
    record->tied = false;
    uint64_t hash = step_files_hash(&records->build, step, record);
    record->inputs = edited && step->replayable ? 0 : hash;
}

bool records_end(Records *records, size_t edge, bool passed, double seconds, Error *error) {
    if (!can_have_record(records, edge))
        return true;
    files_refresh(records->build.files);
    StepFiles step = step_files_of(&records->build, edge);
    StepRecord record = read_record(records, edge);
    char *depfile = depfile_path(records, edge), *path = record_path(records, edge);
    StrList headers = {0};
    if ((depfile && depfile_read(depfile, &headers)) || passed)
        set_headers(records, &record, &headers);
    hash_inputs(records, &step, &headers, file_time(path), &record);
    record.state = RECORD_FAILED;
    record.seconds = passed ? seconds : record.seconds;
    if (!passed)
        remove_outputs(records, edge, &step);
    bool ended = passed ? save_passed(records, edge, &step, &record, error)
                        : write_record(records, edge, &record, error);
    strlist_free(&headers);
    free(path);
    free(depfile);
    step_record_free(&record);
    step_files_free(&step);
    return ended;
}

bool records_lack_headers(const Records *records, size_t edge) {
    char *depfile = depfile_path(records, edge);
    bool lacks = depfile && !path_exists(depfile);
    free(depfile);
    return lacks;
}

void records_tidy(const Records *records, size_t edge) {
    char *deps = ninja_edge_variable(records->spec.graph, edge, "deps");
    char *depfile = deps ? depfile_path(records, edge) : NULL;
    if (depfile)
        unlink(depfile);
    free(depfile);
    free(deps);
}

size_t records_reused(const Records *records) {
    size_t count = 0;
    bitset_each (edge, records->reused)
        count += !bitset_has(records->ran, edge) &&
                 ninja_edge_kind(records->spec.graph, edge) != EDGE_OTHER;
    return count;
}

double records_seconds(const Records *records, size_t edge) {
    return records->seconds[edge];
}

/* CMake lists its own inputs as the outputs of a phony edge, so that they may go missing. */
static void add_if_source(Records *records, const char *name, Map *seen, StrList *files) {
    if (map_put(seen, name, seen))
        return;
    size_t maker = ninja_edge_making(records->spec.graph, name);
    char *path = path_join(records->build.folder, name);
    path_normalise(path);
    if (maker == NO_EDGE ||
        (ninja_edge_kind(records->spec.graph, maker) == EDGE_PHONY && path_exists(path)))
        strlist_add(files, path);
    free(path);
}

static void add_sources_of(Records *records, size_t edge, Map *seen, StrList *files) {
    const NinjaGraph *graph = records->spec.graph;
    StrList names = ninja_edge_files_read(graph, edge);
    StepRecord record = read_record(records, edge);
    if (!record.headers.count && ninja_edge_kind(graph, edge) == EDGE_COMPILE) {
        step_record_free(&record);
        record = store_latest(&records->spec.store,
                              files_get(records->build.files, ninja_edge_output(graph, edge)));
    }
    vec_each (header, &record.headers)
        strlist_take(&names, files_local(records->build.files, *header));
    vec_each (name, &names)
        add_if_source(records, *name, seen, files);
    step_record_free(&record);
    strlist_free(&names);
}

StrList records_dependencies(Records *records, size_t edge) {
    Bitset *edges = ninja_edges_before(records->spec.graph, &(Edges){&edge, 1, 1});
    StrList files = {0};
    Map seen = {0};
    bitset_each (before, edges)
        add_sources_of(records, before, &seen, &files);
    strlist_sort(&files);
    map_free(&seen, NULL);
    free(edges);
    return files;
}

uint64_t records_hash_inputs(Records *records, size_t edge, const StrList *inputs) {
    files_refresh(records->build.files);
    StepFiles step = step_files_of(&records->build, edge);
    step.declared.count = 0;
    vec_each (input, inputs)
        vec_push(&step.declared, files_get(records->build.files, *input));
    uint64_t hash =
        hash_pair(step.command, step_files_hash(&records->build, &step, &(StepRecord){0}));
    step_files_free(&step);
    return hash;
}

uint64_t records_generation(const Records *records) {
    return files_generation(records->build.files);
}
