#include "bisect/narrow/bundle/folder.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/bundle/portable_script.h"

#define LARGEST_INPUT MEGABYTES(4096)

static bool store(const BundleFolder *folder, const char *name, const char *bytes, size_t length,
                  bool executable) {
    Error *error = folder->narrowing->session->run->error;
    char *path = path_join(folder->path, name);
    bool written = folder_make_for(path, error) && file_replace(path, bytes, length, error) &&
                   (!executable || chmod(path, 0755) == 0 || fail_errno(error, "write", path));
    free(path);
    return written;
}

bool bundle_put(BundleFolder *folder, const char *name, const char *text) {
    char *shareable = secrets_remove(folder->narrowing->session->run->secrets, text);
    bool written = store(folder, name, shareable, strlen(shareable), str_ends(name, ".sh"));
    free(shareable);
    return written;
}

static void mask_strings(const Secrets *secrets, cJSON *parent) {
    json_each (value, parent) {
        if (cJSON_IsString(value))
            str_set(&value->valuestring, secrets_remove(secrets, value->valuestring));
        mask_strings(secrets, value);
    }
}

bool bundle_put_json(BundleFolder *folder, const char *name, cJSON *json) {
    mask_strings(folder->narrowing->session->run->secrets, json);
    char *text = json_pretty(json);
    bool written = store(folder, name, text, strlen(text), false);
    free(text);
    return written;
}

static bool holds_secret(const Secrets *secrets, const Text *bytes) {
    vec_each_pointer (value, &secrets->values)
        if (memmem(bytes->bytes, bytes->length, value, strlen(value)))
            return true;
    return false;
}

bool bundle_put_input(BundleFolder *folder, const char *name, const Text *bytes, bool executable) {
    const Secrets *secrets = folder->narrowing->session->run->secrets;
    const char *text = text_view(bytes);
    bool binary = strlen(text) < bytes->length;
    char *shareable = binary ? NULL : secrets_remove(secrets, text);
    bool masked = binary ? holds_secret(secrets, bytes) : !str_equal(shareable, text);
    if (masked)
        strlist_add_once(&folder->masked, name);
    bool written = binary ? !masked && store(folder, name, text, bytes->length, executable)
                          : store(folder, name, shareable, strlen(shareable), executable);
    free(shareable);
    return written;
}

bool bundle_copy_input(BundleFolder *folder, const char *path, const char *name) {
    Text bytes = {0};
    bool copied = file_read(path, LARGEST_INPUT, &bytes, &(Error){0}) &&
                  bundle_put_input(folder, name, &bytes, path_is_program(path));
    text_free(&bytes);
    return copied;
}

void bundle_remove(const BundleFolder *folder, const char *name) {
    char *path = path_join(folder->path, name);
    folder_remove(path, folder->narrowing->session->run->error);
    free(path);
}

Attempt bundle_run(Task *task, const BundleFolder *folder, const BundleRun *run) {
    const Narrowing *narrowing = folder->narrowing;
    Scratch scratch = scratch_new(narrowing->session);
    size_t slots = narrowing_slots(task, narrowing);
    Text script = {0};
    text_add(&script, "cp -R ");
    text_add_shell_word(&script, folder->path);
    text_printf(&script,
                " bundle && mkdir empty && cd empty && " RAW_STATUS "=1 JOBS=%zu RUNS=", slots);
    if (run->runs)
        text_printf(&script, "%u", run->runs);
    text_printf(&script, " ../bundle/%s ", run->script);
    if (run->prefix)
        text_add_shell_word(&script, run->prefix);
    Attempt attempt = attempt_run(
        task, narrowing,
        &(AttemptSpec){script.bytes, scratch.folder,
                       .runs_test = narrowing->finding->stage == STAGE_RUN, .slots = slots,
                       .sought = run->sought, .log = run->log, .in_own_environment = true});
    text_free(&script);
    scratch_free(&scratch);
    return attempt;
}
