#include "bisect/regression/weights.h"

#include "base/path.h"
#include "base/str.h"

enum { MOST_COMPARED = 5000 };
/* Against 1 for any other commit. A command may build a compiler and then fail in a test's source,
 * so what its log names says less than a build's own dependencies do. */
static const double OFF_PATH = 1e-6, NAMED_BY_COMMAND = 10, DEPENDED_ON = 100, NAMED = 400,
                    GUILTY_ELSEWHERE = 1e9, BUILT_COST = 0.02;

static bool is_off_path(const Subject *subject, size_t candidate) {
    return subject->off_path && bitset_has(subject->off_path, candidate);
}

void weights_start(Trace *trace, const Lead *lead) {
    if (trace->subject->off_path)
        bitset_each (candidate, trace->subject->off_path)
            history_search_set_weight(trace->search, lead->number, candidate, OFF_PATH);
    if (lead->suspect != NO_CANDIDATE)
        history_search_set_weight(trace->search, lead->number, lead->suspect, GUILTY_ELSEWHERE);
}

void weights_learn(Lead *lead, const cJSON *sighting) {
    StrList files = json_strings(json_get(sighting, "depends"));
    strlist_add_all(&lead->depends, &files);
    strlist_sort(&lead->depends);
    strlist_free(&files);
}

static void add_from_root(PathSet *set, const Subject *subject, const char *path) {
    const char *inner = subject->outer ? path_below(path, subject->inner_path) : path;
    if (inner && *inner)
        path_set_add(set, inner);
}

/* A log gives a file from wherever its tool ran, so this takes the longest tail that is tracked. */
static void add_named(PathSet *set, const Subject *subject, const char *place) {
    char *path = str_slice(place, strcspn(place, ":"));
    path_normalise(path);
    for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if (*tail &&
            repo_tracks(subject->repo, &subject->range->ids[subject_failing_end(subject)], tail)) {
            path_set_add(set, tail);
            break;
        }
    free(path);
}

static PathSet named_files(const Subject *subject, const Lead *lead) {
    PathSet set = {0};
    const cJSON *finding = lead->failure.finding;
    json_each (source, json_get(finding, "sources"))
        add_named(&set, subject, source->valuestring);
    add_named(&set, subject, json_text_or(finding, "location", ""));
    return set;
}

/* The lists above a file give it its flags. */
static void add_build_lists(PathSet *set, const Subject *subject, const char *file) {
    char *folder = path_folder(file), *list = path_join(folder, "CMakeLists.txt");
    path_normalise(list);
    add_from_root(set, subject, list);
    if (!str_equal(folder, "."))
        add_build_lists(set, subject, folder);
    free(list);
    free(folder);
}

PathSet weights_files(const Trace *trace, const Lead *lead) {
    if (!subject_moves_suite(trace->subject))
        return (PathSet){0};
    PathSet set = named_files(trace->subject, lead);
    vec_each (file, &lead->depends) {
        add_from_root(&set, trace->subject, *file);
        add_build_lists(&set, trace->subject, *file);
    }
    return set;
}

void weights_update(Trace *trace, Lead *lead, const HistoryAnswer *answer) {
    const Subject *subject = trace->subject;
    if (!subject_moves_suite(subject) || answer->status != HISTORY_OPEN ||
        answer->candidates.count > MOST_COMPARED || lead->weighed == lead->depends.count + 1)
        return;
    lead->weighed = lead->depends.count + 1;
    PathSet files = weights_files(trace, lead), named = named_files(subject, lead);
    vec_each (candidate, &answer->candidates) {
        if (!files.members.entries || *candidate == lead->suspect ||
            is_off_path(subject, *candidate) ||
            !changes_touch(subject->repo, subject->range, *candidate, &files))
            continue;
        double weight = NAMED_BY_COMMAND;
        if (!trace->lanes.spec->command)
            weight = changes_touch(subject->repo, subject->range, *candidate, &named) ? NAMED
                                                                                      : DEPENDED_ON;
        history_search_set_weight(trace->search, lead->number, *candidate, weight);
    }
    path_set_free(&files);
    path_set_free(&named);
}

void weights_price_toolchains(Trace *trace) {
    if (!trace->options->toolchain_build)
        return;
    vec_each (record, &trace->records) /* the cap may have taken these since */
        if (record->candidate != NO_CANDIDATE)
            history_search_set_cost(trace->search, record->candidate, 1);
    StrList commits = toolchain_cache_commits(&trace->lanes.cache);
    vec_each (commit, &commits) {
        size_t candidate = subject_find(trace->subject, *commit);
        if (candidate != NO_CANDIDATE)
            history_search_set_cost(trace->search, candidate, BUILT_COST);
    }
    strlist_free(&commits);
}
