#include "build/suites/cmake/codemodel.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/str.h"

#define API ".cmake/api/v1"
#define CLIENT "client-ctsbisect"
#define QUERY "codemodel-v2"

enum { LARGEST_REPLY_MB = 256 };

bool codemodel_request(const char *build, Error *error) {
    char *query = path_join(build, API "/query/" CLIENT "/" QUERY);
    bool asked = folder_make_for(query, error) && file_write(query, "", error);
    free(query);
    return asked;
}

static cJSON *read_reply(const char *build, const char *name, Error *error) {
    if (!name) {
        error_set(EXIT_BAD_INPUT, error,
                  "CMake left no description of %s; ctsbisect needs CMake 3.15 or later", build);
        return NULL;
    }
    char *path = str_format("%s/" API "/reply/%s", build, name);
    cJSON *reply = json_read(path, MEGABYTES(LARGEST_REPLY_MB), error);
    free(path);
    return reply;
}

static cJSON *read_codemodel(const char *build, Error *error) {
    char *folder = path_join(build, API "/reply");
    StrList names = folder_list(folder);
    const char *newest = NULL;
    vec_each (name, &names)
        if (str_starts(*name, "index-"))
            newest = *name;
    cJSON *index = read_reply(build, newest, error);
    const cJSON *answer = json_get(json_get(json_get(index, "reply"), CLIENT), QUERY);
    cJSON *codemodel = read_reply(build, json_text(answer, "jsonFile"), error);
    cJSON_Delete(index);
    strlist_free(&names);
    free(folder);
    return codemodel;
}

static Target target_of(const cJSON *reply) {
    const cJSON *paths = json_get(reply, "paths");
    Target target = {
        .name = str_dup(json_text_or(reply, "name", "")),
        .executable = str_equal(json_text(reply, "type"), "EXECUTABLE"),
        .source_folder = str_dup(json_text_or(paths, "source", ".")),
        .build_folder = str_dup(json_text_or(paths, "build", ".")),
        .artifact = str_dup(json_text(json_first(json_get(reply, "artifacts")), "path")),
    };
    if (target.artifact)
        path_normalise(target.artifact);
    return target;
}

bool codemodel_read(const char *build, Targets *targets, Error *error) {
    cJSON *codemodel = read_codemodel(build, error);
    bool read = codemodel != NULL;
    json_each (entry, json_get(json_first(json_get(codemodel, "configurations")), "targets")) {
        cJSON *reply = read ? read_reply(build, json_text(entry, "jsonFile"), error) : NULL;
        read = reply != NULL;
        if (read)
            vec_push(targets, target_of(reply));
        cJSON_Delete(reply);
    }
    cJSON_Delete(codemodel);
    return read;
}

void codemodel_free(Targets *targets) {
    vec_each (target, targets) {
        free(target->name);
        free(target->source_folder);
        free(target->build_folder);
        free(target->artifact);
    }
    vec_free(targets);
}
