/* Completes a command line from the tables, so that the shells' scripts hold no list of their own.
 * The line is unfinished and may be wrong, so mistakes in it are ignored. */
#include "bisect/cli/complete.h"

#include "base/str.h"
#include "base/text.h"
#include "bisect/cli/config.h"

typedef struct {
    const CommandSpec *command;
    const OptionSpec *pending_option; /* the option whose value comes next */
    const char *config;
    bool past_options;
    const char *current;
} Position;

bool complete_wanted(const StrList *words) {
    return words->count >= 3 && str_equal(words->items[1], "--complete");
}

static void read_word(Position *position, const char *word) {
    if (position->pending_option) {
        /* bash makes three words of --name=value. */
        if (str_equal(word, "="))
            return;
        if (position->pending_option == option_named("config"))
            position->config = word;
        position->pending_option = NULL;
    } else if (str_equal(word, "--")) {
        position->past_options = true;
    } else if (str_starts(word, "--config=")) {
        position->config = strchr(word, '=') + 1;
    } else if (*word == '-') {
        const OptionSpec *spec = option_typed_as(word);
        bool takes_value = spec && spec->kind != VALUE_FLAG && spec->kind != VALUE_OPTIONAL;
        position->pending_option = takes_value ? spec : NULL;
    } else if (!position->command) {
        position->command = command_named(word);
    }
}

static void offer(Text *out, const Position *position, const char *word, const char *meaning) {
    if (str_starts(word, position->current))
        text_printf(out, "%s%s%s\n", word, meaning ? "\t" : "", meaning ? meaning : "");
}

static void offer_options(Text *out, const Position *position) {
    option_each (spec) {
        if (spec->place == PLACE_FILE ||
            (position->command && !option_applies(spec, position->command)))
            continue;
        char *word = str_format("--%s", spec->name);
        offer(out, position, word, spec->help);
        free(word);
    }
}

static void offer_configurations(Text *out, const Position *position) {
    ConfigFile file;
    if (config_read(&file, position->config, &(Error){0}))
        vec_each (configuration, &file.configurations)
            offer(out, position, configuration->name, NULL);
    config_free(&file);
}

static void offer_words(Text *out, const Position *position) {
    if (position->pending_option == option_named("configuration")) {
        offer_configurations(out, position);
    } else if (position->pending_option == option_named("strategy")) {
        offer(out, position, "adaptive", NULL);
        offer(out, position, "ddmin", NULL);
    } else if (!position->pending_option && *position->current == '-') {
        offer_options(out, position);
    } else if (!position->pending_option && !position->command) {
        for (size_t i = 0; i < COMMAND_COUNT; i++)
            offer(out, position, COMMAND_TABLE[i].name, COMMAND_TABLE[i].summary);
    }
}

static const char *kind_of_completion(const Position *position) {
    const OptionSpec *spec = position->pending_option;
    if (position->past_options)
        return "files";
    if (spec && spec->kind == VALUE_FOLDER)
        return "folders";
    if (spec)
        return spec->kind == VALUE_FILE || spec->kind == VALUE_OUTPUT ? "files" : "words";
    if (*position->current == '-' || !position->command)
        return "words";
    switch (position->command->id) {
    case COMMAND_TOOLCHAINS:
        return "folders";
    case COMMAND_EXCLUDE:
    case COMMAND_CLASSIFY:
    case COMMAND_REPORT:
        return "files";
    default:
        return "words";
    }
}

char *complete_text(const StrList *words) {
    Position position = {.config = DEFAULT_CONFIG, .current = words->items[words->count - 1]};
    for (size_t i = 2; i + 1 < words->count && !position.past_options; i++)
        read_word(&position, words->items[i]);
    Text out = {0};
    const char *kind = kind_of_completion(&position);
    text_printf(&out, "%s\n", kind);
    if (str_equal(kind, "words"))
        offer_words(&out, &position);
    return text_take(&out);
}
