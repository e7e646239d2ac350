/* Any text as ctsbisect.json: it is read or refused with its line, and what was read applies. */
#include <stdint.h>

#include "base/str.h"
#include "bisect/cli/config.h"
#include "bisect/cli/invocation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void apply_everywhere(const ConfigFile *file) {
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        Options options = {0};
        settings_apply(&file->settings, &COMMAND_TABLE[i], &options);
        vec_each (configuration, &file->configurations)
            settings_apply(&configuration->settings, &COMMAND_TABLE[i], &options);
        if (options.run.jobs > MOST_JOBS || options.suite.shard > options.suite.shard_count)
            abort();
        options_free(&options);
    }
}

static bool names_a_line(const Error *error) {
    const char *start = "ci/c.json:";
    return error->status == EXIT_BAD_INPUT && str_starts(error->message, start) &&
           strtol(error->message + strlen(start), NULL, 10) >= 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = str_slice((const char *)data, size);
    ConfigFile file;
    Error error = {0};
    if (config_parse(&file, "ci/c.json", text, &error))
        apply_everywhere(&file);
    else if (!names_a_line(&error))
        abort();
    config_free(&file);
    free(text);
    return 0;
}
