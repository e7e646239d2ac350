/* Compares today's tools with the record in the stamps folder, and replaces that record in one
 * step, so that a kill never loses a change. Drivers are asked again only when a file or a folder
 * that could alter their answer has changed. */
#include "build/toolchain/toolchain.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"
#include "build/toolchain/inventory.h"

enum { RECORD_FORMAT = 1 };
#define CLOCK_TICK_SECONDS 0.005

static const char *const ROLE_NAMES[] = {"compiles", "links"};

typedef struct {
    const NinjaGraph *graph;
    const ToolchainQuery *query;
    Invocations invocations;
    cJSON *old, *record; /* `old` is NULL the first time */
    Tools before, kept;
    Inventory *inventory;
} Inspection;

/* Returns the time by the file system's own clock, or 0. */
static int64_t touch(const char *path) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return 0;
    bool touched = futimens(descriptor, NULL) == 0;
    close(descriptor);
    return touched ? file_time(path) : 0;
}

static void add_search_path(const StrList *env, const char *name, StrList *folders) {
    const char *value = environment_get(env, name);
    strlist_add_split(folders, value ? value : "", ":");
}

/* Changes with anything that could make a driver name other files. */
static Digest circumstances(const Inspection *inspection, const Tools *tools) {
    Digester digester = {0};
    StrList variables = environment_for_build(inspection->query->env), paths = {0};
    DIGEST_ADD(&digester, key_list(&variables));
    vec_each (invocation, &inspection->invocations) {
        DIGEST_ADD(&digester, key_list(&invocation->words), key_list(&invocation->launchers));
    }
    add_search_path(inspection->query->env, "PATH", &paths);
    add_search_path(inspection->query->env, "LD_LIBRARY_PATH", &paths);
    DIGEST_ADD(&digester, key_list(&paths));
    vec_each (tool, tools) {
        if (tool_is_file(tool)) {
            strlist_add(&paths, tool->name);
            strlist_take(&paths, path_folder(tool->name));
        }
    }
    strlist_sort(&paths);
    vec_each (path, &paths)
        DIGEST_ADD(&digester, key_identity(*path));
    strlist_free(&paths);
    strlist_free(&variables);
    return digester_finish(&digester);
}

static bool take_inventory(Task *task, Inspection *inspection, Error *error) {
    Inventory *inventory = inspection->inventory;
    const cJSON *old = inspection->old;
    inventory->tools = tools_from_json(json_get(old, "tools"));
    if (json_get(old, "versions") && str_equal(json_text(old, "circumstances"),
                                               circumstances(inspection, &inventory->tools).hex)) {
        inventory->versions = json_copy(json_get(old, "versions"));
        inventory->cached = json_flag(old, "cached");
    } else {
        inventory_clear(inventory);
        if (!inventory_discover(task, &inspection->invocations, inspection->query, inventory,
                                error))
            return false;
    }
    if (!inventory->unsettled)
        json_set_text(inspection->record, "circumstances",
                      circumstances(inspection, &inventory->tools).hex);
    inventory_fingerprint(inventory, &inspection->before);
    return true;
}

static Digest variables_digest(const StrList *env, Role role) {
    StrList variables = environment_for_build(env);
    Digester digester = {0};
    vec_each (variable, &variables)
        if (role == ROLE_LINK || !matches_any("LIBRARY_PATH=* LD_RUN_PATH=*", *variable))
            DIGEST_ADD(&digester, key_text(*variable));
    strlist_free(&variables);
    return digester_finish(&digester);
}

static int64_t get_time(const cJSON *object, const char *key) {
    return strtoll(json_text_or(object, key, ""), NULL, 10);
}

static void set_time(cJSON *object, const char *key, int64_t time) {
    char *text = str_format("%" PRId64, time);
    json_set_text(object, key, text);
    free(text);
}

static size_t count_outputs(const Inspection *inspection, Role role, int64_t after, int64_t until) {
    size_t count = 0;
    for (size_t edge = 0; edge < ninja_edge_count(inspection->graph); edge++) {
        if (ninja_edge_kind(inspection->graph, edge) !=
            (role == ROLE_LINK ? EDGE_LINK : EDGE_COMPILE))
            continue;
        char *path =
            path_join(inspection->query->build, ninja_edge_output(inspection->graph, edge));
        int64_t time = file_time(path);
        count += time > after && time <= until;
        free(path);
    }
    return count;
}

static int64_t stale_until(const Staleness *staleness) {
    return staleness->proven > staleness->presumed ? staleness->proven : staleness->presumed;
}

static char *describe_change(const Inspection *inspection, Role role, const Staleness *was,
                             const Staleness *is) {
    size_t count =
        is->culprit ? count_outputs(inspection, role, stale_until(was), stale_until(is)) : 0;
    if (!count)
        return NULL;
    bool proven = is->proven > was->proven;
    return str_format("%s %s, so %zu %s%s %s again%s", is->culprit,
                      proven ? "has changed" : "is newer than the build", count,
                      role == ROLE_LINK ? "link" : "object", count == 1 ? "" : "s",
                      role == ROLE_LINK ? "must be done" : "must be compiled",
                      proven ? "" : " (--trust-build keeps them)");
}

static int64_t judge_role(Inspection *inspection, const Comparison *comparison, Role role,
                          Toolchain *toolchain) {
    const cJSON *old = json_get(inspection->old, ROLE_NAMES[role]);
    Staleness was = {get_time(old, "proven"), get_time(old, "presumed"), NULL}, is = was;
    staleness_update(comparison, role, &is, &inspection->kept);
    Digest variables = variables_digest(inspection->query->env, role);
    if (old && !str_equal(json_text(old, "variables"), variables.hex))
        is = (Staleness){comparison->now, is.presumed, "the compiler's environment"};
    if (inspection->query->trust_build)
        is.presumed = 0;
    if (!toolchain->change)
        toolchain->change = describe_change(inspection, role, &was, &is);
    cJSON *object = json_object_at(inspection->record, ROLE_NAMES[role]);
    json_set_text(object, "variables", variables.hex);
    set_time(object, "proven", is.proven);
    set_time(object, "presumed", is.presumed);
    return stale_until(&is);
}

static uint64_t role_hash(const Inspection *inspection, Role role) {
    StrList contents = {0};
    /* What a driver answers follows from its files, unless it is a script. */
    vec_each (tool, &inspection->inventory->tools)
        if (tool->role == role && (tool_is_file(tool) || file_starts_with(tool->driver, "#!")))
            strlist_take(&contents, str_format("%" PRIx64, tool->contents));
    strlist_sort(&contents);
    uint64_t hash = hash_text(variables_digest(inspection->query->env, role).hex);
    vec_each (entry, &contents)
        hash = hash_pair(hash, hash_text(*entry));
    strlist_free(&contents);
    return hash;
}

static void describe_tools(const Inspection *inspection, Toolchain *toolchain) {
    const Inventory *inventory = inspection->inventory;
    toolchain->compilers = role_hash(inspection, ROLE_COMPILE);
    toolchain->linkers = role_hash(inspection, ROLE_LINK);
    Digest compilers = DIGEST(key_number((long long)toolchain->compilers));
    toolchain->digest = DIGEST(key_text(compilers.hex), key_number((long long)toolchain->linkers));
    json_each (version, inventory->versions)
        if (cJSON_IsString(version))
            strlist_take(&toolchain->versions,
                         str_format("%s=%s", version->string, version->valuestring));
    vec_each (tool, &inventory->tools)
        if (tool_is_file(tool))
            strlist_add(&toolchain->files, tool->name);
    strlist_sort(&toolchain->files);
    if (inventory->cached) {
        strlist_take(&toolchain->env, str_format("CCACHE_COMPILERCHECK=string:%s", compilers.hex));
        strlist_take(&toolchain->env,
                     str_format("SCCACHE_C_CUSTOM_CACHE_BUSTER=%s", compilers.hex));
    }
}

static bool save_record(const Inspection *inspection, const char *path, Error *error) {
    cJSON *record = inspection->record;
    json_set_number(record, "format", RECORD_FORMAT);
    json_set(record, "tools", tools_to_json(&inspection->inventory->tools));
    json_set(record, "unused", tools_to_json(&inspection->kept));
    json_set(record, "versions", json_copy(inspection->inventory->versions));
    json_set_flag(record, "cached", inspection->inventory->cached);
    return cJSON_Compare(record, inspection->old, true) || json_write(path, record, error);
}

/* A record that cannot be read is none: then the build counts as seen for the first time. */
static void load_record(Inspection *inspection, const char *path) {
    inspection->old = json_read(path, MEGABYTES(64), &(Error){0});
    if (json_number(inspection->old, "format", 0) != RECORD_FORMAT) {
        cJSON_Delete(inspection->old);
        inspection->old = NULL;
    }
    inspection->before = tools_from_json(json_get(inspection->old, "tools"));
    Tools unused = tools_from_json(json_get(inspection->old, "unused"));
    vec_each (tool, &unused)
        tools_add_copy(&inspection->before, tool);
    tools_free(&unused);
}

static bool judge(Task *task, Inspection *inspection, const char *path, Toolchain *toolchain,
                  Error *error) {
    const char *seen = inspection->inventory->seen;
    Comparison comparison = {&inspection->before, &inspection->inventory->tools,
                             inspection->query->build, .last_seen = file_time(seen)};
    if (!(comparison.now = touch(seen)))
        return fail_errno(error, "write", seen);
    toolchain->compiles_stale_until = judge_role(inspection, &comparison, ROLE_COMPILE, toolchain);
    toolchain->links_stale_until = judge_role(inspection, &comparison, ROLE_LINK, toolchain);
    describe_tools(inspection, toolchain);
    if (!save_record(inspection, path, error))
        return false;
    /* What is built from here on must be newer, also where time stamps are coarse. */
    while ((toolchain->compiles_stale_until == comparison.now ||
            toolchain->links_stale_until == comparison.now) &&
           touch(seen) == comparison.now && !task_cancelled(task))
        task_sleep(task, CLOCK_TICK_SECONDS);
    return true;
}

bool toolchain_inspect(Task *task, const NinjaGraph *graph, const ToolchainQuery *query,
                       Toolchain *toolchain, Error *error) {
    *toolchain = (Toolchain){.inventory = mem_alloc(1, sizeof(Inventory))};
    toolchain->inventory->seen = path_join(query->stamps, "tools.seen");
    Inspection inspection = {graph, query, .record = json_object(),
                             .inventory = toolchain->inventory};
    char *path = path_join(query->stamps, "tools.json");
    load_record(&inspection, path);
    bool sound = folder_make(query->stamps, error) &&
                 invocations_find(graph, query, &inspection.invocations, error) &&
                 take_inventory(task, &inspection, error) &&
                 judge(task, &inspection, path, toolchain, error);
    free(path);
    invocations_free(&inspection.invocations);
    tools_free(&inspection.before);
    tools_free(&inspection.kept);
    cJSON_Delete(inspection.old);
    cJSON_Delete(inspection.record);
    if (!sound)
        toolchain_free(toolchain);
    return sound;
}

/* A new hard link to a file, or an identical copy in its place, is no change. */
static bool tool_intact(Tool *tool, Error *error) {
    struct stat status;
    if (stat(tool->name, &status) != 0)
        return fail_machine(error,
                            "%s vanished during the run; put it back and run the same "
                            "command again",
                            tool->name);
    if (hash_identity(&status) == tool->identity)
        return true;
    if (hash_contents(tool->name) != tool->contents)
        return fail_machine(error,
                            "%s changed during the run; run the same command again to "
                            "judge the new one",
                            tool->name);
    if (str_equal(tool->name, tool->driver) && !path_is_program(tool->name))
        return fail_machine(error,
                            "%s is no longer executable; mend that and run the same "
                            "command again",
                            tool->name);
    tool->identity = hash_identity(&status);
    return true;
}

bool toolchain_intact(const Toolchain *toolchain, Error *error) {
    if (!toolchain->inventory)
        return true;
    vec_each (tool, &toolchain->inventory->tools)
        if (tool_is_file(tool) && !tool_intact(tool, error))
            return false;
    return touch(toolchain->inventory->seen) ||
           fail_errno(error, "write", toolchain->inventory->seen);
}

void toolchain_free(Toolchain *toolchain) {
    if (toolchain->inventory) {
        inventory_clear(toolchain->inventory);
        free(toolchain->inventory->seen);
        free(toolchain->inventory);
    }
    strlist_free(&toolchain->versions);
    strlist_free(&toolchain->files);
    strlist_free(&toolchain->env);
    free(toolchain->change);
    *toolchain = (Toolchain){0};
}
