/* Lists of tools: their fingerprints, and the form in which they are kept between runs. */
#include "build/toolchain/inventory.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/hash.h"
#include "base/str.h"

bool matches_any(const char *globs, const char *text) {
    StrList patterns = {0};
    strlist_add_split(&patterns, globs, " ");
    bool found = false;
    vec_each (pattern, &patterns)
        found = found || fnmatch(*pattern, text, 0) == 0;
    strlist_free(&patterns);
    return found;
}

void tools_add_copy(Tools *tools, const Tool *tool) {
    vec_push(tools, (Tool){tool->role, str_dup(tool->driver), str_dup(tool->name), tool->identity,
                           tool->contents});
}

bool inventory_add(Inventory *inventory, Tool tool) {
    char *key = str_format("%d\n%s\n%s", tool.role, tool.driver, tool.name);
    bool is_new = !map_put(&inventory->listed, key, inventory);
    free(key);
    if (is_new)
        tools_add_copy(&inventory->tools, &tool);
    return is_new;
}

static const Tool *with_identity(const Tool *tools, size_t count, uint64_t identity) {
    for (size_t i = 0; i < count; i++)
        if (tools[i].identity == identity)
            return &tools[i];
    return NULL;
}

void inventory_fingerprint(Inventory *inventory, const Tools *known) {
    Tool *tools = inventory->tools.items;
    for (size_t i = 0; i < inventory->tools.count; i++) {
        struct stat status;
        if (!tool_is_file(&tools[i]) || stat(tools[i].name, &status) != 0)
            continue;
        uint64_t identity = tools[i].identity = hash_identity(&status);
        const Tool *same = with_identity(tools, i, identity);
        same = same ? same : with_identity(known->items, known->count, identity);
        tools[i].contents = same ? same->contents : hash_contents(tools[i].name);
    }
}

/* Not through json_set_text: a path must come back byte for byte. */
static void set_raw(cJSON *object, const char *key, const char *text) {
    json_set(object, key, mem_checked(cJSON_CreateString(text)));
}

static void set_hash(cJSON *object, const char *key, uint64_t hash) {
    char *hex = str_format("%016" PRIx64, hash);
    set_raw(object, key, hex);
    free(hex);
}

cJSON *tools_to_json(const Tools *tools) {
    cJSON *array = json_array();
    vec_each (tool, tools) {
        cJSON *object = json_push(array, json_object());
        json_set_flag(object, "links", tool->role == ROLE_LINK);
        set_raw(object, "driver", tool->driver);
        set_raw(object, "name", tool->name);
        set_hash(object, "identity", tool->identity);
        set_hash(object, "contents", tool->contents);
    }
    return array;
}

Tools tools_from_json(const cJSON *array) {
    Tools tools = {0};
    json_each (object, array)
        vec_push(&tools, (Tool){json_flag(object, "links") ? ROLE_LINK : ROLE_COMPILE,
                                str_dup(json_text_or(object, "driver", "")),
                                str_dup(json_text_or(object, "name", "")),
                                strtoull(json_text_or(object, "identity", ""), NULL, 16),
                                strtoull(json_text_or(object, "contents", ""), NULL, 16)});
    return tools;
}

void tools_free(Tools *tools) {
    vec_each (tool, tools) {
        free(tool->driver);
        free(tool->name);
    }
    vec_free(tools);
}

void inventory_clear(Inventory *inventory) {
    tools_free(&inventory->tools);
    map_free(&inventory->listed, NULL);
    cJSON_Delete(inventory->versions);
    *inventory = (Inventory){.seen = inventory->seen};
}
