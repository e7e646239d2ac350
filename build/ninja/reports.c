#include "build/ninja/reports.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

/* The output can be far larger than a job's log may be, so it goes to a file. NULL if it failed. */
static FILE *ask(Task *task, const Ninja *ninja, const char *arguments) {
    char *path = job_scratch_file(task), *quoted = str_shell_word(path);
    char *program = str_shell_word(ninja->program);
    char *script = str_format("NINJA_STATUS= %s %s >%s", program, arguments, quoted);
    JobResult result = job_run(
        task, &(JobSpec){JOB_QUERY, .script = script, .folder = ninja->folder, .env = ninja->env});
    FILE *output = job_passed(&result) ? fopen(path, "re") : NULL;
    unlink(path);
    free(script);
    free(program);
    free(quoted);
    free(path);
    return output;
}

/* Reads a line without its newline. At the end it closes the stream, which may be NULL. */
static bool next_line(FILE *stream, char **line, size_t *size) {
    if (stream && getline(line, size, stream) > 0) {
        (*line)[strcspn(*line, "\n")] = '\0';
        return true;
    }
    if (stream)
        fclose(stream);
    free(*line);
    return false;
}

/* A dry run ends where ninja would check CMake's globs, unless the manifest has another name. */
static FILE *dry_run(Task *task, const Ninja *ninja) {
    char *manifest = job_scratch_file(task), *quoted = str_shell_word(manifest);
    char *arguments = str_format("-f %s -n -v all", quoted);
    FILE *output = file_write(manifest, "include build.ninja\n", &(Error){0})
                       ? ask(task, ninja, arguments)
                       : NULL;
    unlink(manifest);
    free(arguments);
    free(quoted);
    free(manifest);
    return output;
}

Bitset *ninja_clean_edges(Task *task, const Ninja *ninja, const NinjaGraph *graph) {
    FILE *output = dry_run(task, ninja);
    Edges goals = {0};
    if (output && ninja_edge_making(graph, "all") != NO_EDGE)
        vec_push(&goals, ninja_edge_making(graph, "all"));
    Bitset *clean = ninja_edges_before(graph, &goals);
    char *line = NULL;
    for (size_t size = 0; next_line(output, &line, &size);) {
        size_t edge = ninja_edge_running(graph, line);
        if (edge != NO_EDGE)
            bitset_remove(clean, edge);
        else if (!str_starts(line, "ninja: "))
            bitset_clear(clean); /* it could be the command of any edge */
    }
    vec_free(&goals);
    return clean;
}

/* Each list starts with "OUTPUT: #deps 2, deps mtime 123 (VALID)", has its paths indented, and ends
 * with an empty line. */
void ninja_read_headers(Task *task, const Ninja *ninja, const NinjaGraph *graph,
                        const Bitset *edges, HeaderReader *read, void *self) {
    static const char INDENT[] = "    ";
    FILE *output = ask(task, ninja, "-t deps");
    StrList headers = {0};
    char *line = NULL;
    for (size_t size = 0, edge = NO_EDGE; next_line(output, &line, &size);) {
        bool wanted = edge != NO_EDGE && bitset_has(edges, edge);
        char *heading_end = strstr(line, ": #deps ");
        if (str_starts(line, INDENT)) {
            if (wanted)
                strlist_add(&headers, line + strlen(INDENT));
        } else if (heading_end && str_ends(line, "(VALID)")) {
            *heading_end = '\0';
            edge = ninja_edge_making(graph, line);
        } else {
            if (wanted)
                read(self, edge, &headers);
            strlist_free(&headers);
            edge = NO_EDGE;
        }
    }
    strlist_free(&headers);
}

/* In every version of the log, a line has the start and the end in milliseconds, a time stamp and
 * the output, with tabs between them. */
double *ninja_logged_seconds(const NinjaGraph *graph, const char *folder) {
    double *seconds = mem_alloc(ninja_edge_count(graph) + 1, sizeof *seconds);
    char *path = path_join(folder, ".ninja_log"), *line = NULL;
    FILE *log = fopen(path, "re");
    for (size_t size = 0; next_line(log, &line, &size);) {
        char *fields[4], *rest = line;
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            fields[i] = strsep(&rest, "\t");
        size_t edge = rest ? ninja_edge_making(graph, fields[3]) : NO_EDGE;
        if (edge != NO_EDGE)
            seconds[edge] = (strtod(fields[1], NULL) - strtod(fields[0], NULL)) / 1000;
    }
    free(path);
    return seconds;
}
