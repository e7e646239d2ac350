/* What CMake, ninja and compilers write in a build folder. Form feeds cut the input into the
 * manifest, ninja's log and a depfile; every edge of what opens is followed. The whole is also read
 * as a step's record. */
#include "build/ninja/depfile.h"
#include "build/ninja/reports.h"
#include "build/suites/records/record.h"
#include "tests/fuzz/scratch.h"

static void follow_everything(const NinjaGraph *graph, const char *folder) {
    free(ninja_logged_seconds(graph, folder));
    for (size_t edge = 0; edge < ninja_edge_count(graph); edge++) {
        NinjaCommand command = ninja_command(graph, edge);
        ninja_command_free(&command);
        StrList files = ninja_edge_files_read(graph, edge);
        command = ninja_relink_command(graph, edge, &files, "program");
        ninja_command_free(&command);
        strlist_free(&files);
        free(ninja_edges_before(graph, &(Edges){&edge, 1, 1}));
    }
}

/* A path that leaves the folder could name a device that never ends. */
static bool leaves_folder(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size && data[i] != '\f'; i++)
        if (data[i] == '/')
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const NAMES[] = {"build.ninja", ".ninja_log", "a.d"};
    if (leaves_folder(data, size))
        return 0;
    char *folder = scratch_new(), *text = str_slice((const char *)data, size);
    for (size_t i = 0; i < COUNT_OF(NAMES) && size; i++) {
        const uint8_t *end = i + 1 < COUNT_OF(NAMES) ? memchr(data, '\f', size) : NULL;
        size_t length = end ? (size_t)(end - data) : size;
        free(scratch_put(folder, NAMES[i], data, length));
        data += length + (end != NULL);
        size -= length + (end != NULL);
    }
    StrList prerequisites = {0};
    depfile_parse(text, &prerequisites);
    StepRecord record = step_record_parse(text);
    step_record_free(&record);
    NinjaGraph *graph = ninja_open(folder, &(Error){0});
    if (graph) {
        follow_everything(graph, folder);
        ninja_close(graph);
    }
    strlist_free(&prerequisites);
    free(text);
    scratch_free(folder);
    return 0;
}
