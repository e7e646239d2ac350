#include "build/suites/cmake/targets.h"

#include <stdio.h>

#include "base/path.h"
#include "base/str.h"

static bool is_folder_target(const NinjaGraph *graph, size_t edge) {
    return ninja_edge_kind(graph, edge) == EDGE_PHONY &&
           str_equal(path_name(ninja_edge_output(graph, edge)), "all");
}

static TargetKind kind_of(const NinjaGraph *graph, size_t edge) {
    const char *rule = ninja_edge_rule(graph, edge);
    if (strstr(rule, "_EXECUTABLE_LINKER__"))
        return TARGET_PROGRAM;
    const Edges *makers = ninja_edge_makers(graph, edge);
    bool of_objects = ninja_edge_kind(graph, edge) == EDGE_PHONY && makers->count;
    vec_each (maker, makers)
        of_objects &= ninja_edge_kind(graph, *maker) == EDGE_COMPILE;
    return of_objects || strstr(rule, "_STATIC_LIBRARY_LINKER__") ? TARGET_ARCHIVE : TARGET_OTHER;
}

/* A link's rule ends in __TARGET_CONFIG, with ".2b" for a "+" and so on. */
static char *name_in_rule(const NinjaGraph *graph, size_t edge) {
    const char *start = strstr(ninja_edge_rule(graph, edge), "__") + 2;
    char *config = ninja_edge_variable(graph, edge, "CONFIG");
    const char *end = config && str_ends(start, config) && strlen(start) > strlen(config)
                          ? start + strlen(start) - strlen(config) - 1
                          : strrchr(start, '_');
    free(config);
    char *name = end ? str_slice(start, (size_t)(end - start)) : str_dup(start), *to = name;
    for (const char *from = name; *from; to++) {
        bool escaped = *from == '.' && from[1] && from[2];
        *to = (char)(escaped ? strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += escaped ? 3 : 1;
    }
    *to = '\0';
    return name;
}

/* Objects go to FOLDER/CMakeFiles/NAME.dir, unless the build has asked for short paths. */
static Target target_of(const NinjaGraph *graph, size_t edge, const char *listed_in) {
    Target target = {kind_of(graph, edge), .edge = edge};
    const char *output = ninja_edge_output(graph, edge);
    char *objects = ninja_edge_variable(graph, edge, "OBJECT_DIR");
    if (objects && str_ends(objects, ".dir")) {
        target.name = str_slice(path_name(objects), strlen(path_name(objects)) - strlen(".dir"));
        target.folder = path_folder(objects);
        str_set(&target.folder, path_folder(target.folder));
    } else {
        bool links = ninja_edge_kind(graph, edge) == EDGE_LINK;
        target.name = links ? name_in_rule(graph, edge) : str_dup(path_name(output));
        target.folder = path_folder(listed_in ? listed_in : output);
    }
    free(objects);
    return target;
}

Targets targets_read(const NinjaGraph *graph) {
    size_t count = ninja_edge_count(graph), all = ninja_edge_making(graph, "all");
    Bitset *defaults = ninja_edges_before(graph, &(Edges){&all, all != NO_EDGE, 1});
    const char **listed_in = mem_alloc(count + 1, sizeof *listed_in);
    for (size_t edge = 0; edge < count; edge++)
        if (is_folder_target(graph, edge))
            vec_each (maker, ninja_edge_makers(graph, edge))
                listed_in[*maker] = ninja_edge_output(graph, edge);
    Targets targets = {0};
    for (size_t edge = 0; edge < count; edge++) {
        if (listed_in[edge] ? is_folder_target(graph, edge)
                            : kind_of(graph, edge) != TARGET_PROGRAM)
            continue;
        vec_push(&targets, target_of(graph, edge, listed_in[edge]));
        targets.items[targets.count - 1].by_default = bitset_has(defaults, edge);
    }
    free(listed_in);
    free(defaults);
    return targets;
}

void targets_free(Targets *targets) {
    vec_each (target, targets) {
        free(target->name);
        free(target->folder);
    }
    vec_free(targets);
}

/* add_subdirectory may give the two different names. The install script's first line has it. */
char *targets_source_folder(const char *source, const char *build, const char *folder) {
    static const char HEADING[] = "# Install script for directory: ";
    char *path = path_join(folder, "cmake_install.cmake"), *line = NULL, *found = NULL;
    FILE *script = fopen(path, "re");
    size_t size = 0;
    if (script && getline(&line, &size, script) > 0 && str_starts(line, HEADING))
        found = str_dup(str_trim(line + strlen(HEADING)));
    if (script)
        fclose(script);
    free(line);
    free(path);
    return found ? found : path_join(source, str_or(path_below(folder, build), folder));
}
