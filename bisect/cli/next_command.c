/* Carries options from one command line to another: into a command that a report suggests, and from
 * the last result's command into `narrow`. What the configuration file says need not be repeated,
 * since the next command reads it too. */
#include <stdarg.h>

#include "base/path.h"
#include "base/str.h"
#include "bisect/cli/command_line.h"
#include "bisect/cli/config.h"
#include "bisect/cli/invocation.h"

static char *long_form(const OptionSpec *spec, const char *value) {
    return str_format("--%s%s", value ? "" : "no-", spec->name);
}

static bool is_overridden(const OptionSpec *spec, const StrList *given) {
    size_t length = strlen(spec->name);
    vec_each (word, given)
        if (str_starts(*word, "--") && strcspn(*word + 2, "=") == length &&
            str_starts(*word + 2, spec->name))
            return true;
    return false;
}

static bool is_carried(const OptionSpec *spec, const CommandSpec *next, const StrList *given) {
    /* narrow takes its suite from the last result, so it needs only the options that find the state
     * folder. Those are the ones that apply to clean. */
    const CommandSpec *like = next->id == COMMAND_NARROW ? &COMMAND_TABLE[COMMAND_CLEAN] : next;
    return spec->carried && option_applies(spec, like) && !is_overridden(spec, given);
}

static void add_setting(StrList *words, const OptionSpec *spec, const char *value) {
    char *name = spec->letter ? str_format("-%c", spec->letter) : long_form(spec, value);
    if (!value || spec->kind == VALUE_FLAG || (spec->kind == VALUE_OPTIONAL && !*value))
        strlist_add(words, name);
    else if (spec->kind == VALUE_OPTIONAL || *value == '-')
        strlist_take(words, str_format("--%s=%s", spec->name, value));
    else
        strlist_add_words(words, name, value, NULL);
    free(name);
}

static void add_carried(StrList *words, const Options *options, const CommandSpec *next,
                        const StrList *given) {
    CommandLine line;
    StrList arguments = {0};
    command_line_read(&line, &options->run.typed, &(Error){0});
    vec_each (setting, &line.settings) {
        const OptionSpec *spec = setting->spec;
        bool chooses = spec->place == PLACE_NOT_IN_CONFIGURATIONS;
        if (!is_carried(spec, next, given) || (chooses && options->run.configuration))
            continue;
        if (spec == option_named("arguments"))
            strlist_add(&arguments, setting->value);
        else
            add_setting(words, spec, setting->value);
    }
    const OptionSpec *configuration = option_named("configuration");
    if (options->run.configuration && !is_overridden(configuration, given))
        add_setting(words, configuration, options->run.configuration);
    if (arguments.count)
        strlist_add(words, "--");
    strlist_add_all(words, &arguments);
    strlist_free(&arguments);
    command_line_free(&line);
}

char *options_command_with(const Options *options, const char *command, const StrList *given) {
    StrList words = {0};
    strlist_add_words(&words, options->run.typed.count ? options->run.typed.items[0] : "ctsbisect",
                      command, NULL);
    strlist_add_all(&words, given);
    add_carried(&words, options, command_named(command), given);
    char *text = strlist_command(&words);
    strlist_free(&words);
    return text;
}

char *options_command_line(const Options *options, const char *command, ...) {
    StrList given = {0};
    va_list more;
    va_start(more, command);
    for (const char *word; (word = va_arg(more, const char *));)
        strlist_add(&given, word);
    va_end(more);
    char *text = options_command_with(options, command, &given);
    strlist_free(&given);
    return text;
}

static void add_inherited(StrList *words, StrList *arguments, const Setting *setting,
                          const char *folder) {
    ValueKind kind = setting->spec->kind;
    bool moves = folder && setting->value && (kind == VALUE_FILE || kind == VALUE_FOLDER);
    char *value = moves ? path_join(folder, setting->value) : str_dup(setting->value);
    if (setting->spec == option_named("arguments"))
        strlist_add(arguments, value);
    else
        add_setting(words, setting->spec, value);
    free(value);
}

static bool is_inherited(const OptionSpec *spec, const CommandLine *own) {
    bool of_suite = spec->suite || spec == option_named("arguments");
    return spec->carried && option_applies(spec, own->command) && spec != option_named("state") &&
           spec->place != PLACE_NOT_IN_CONFIGURATIONS &&
           !(of_suite && settings_suite(&own->settings)) &&
           (spec->repeats || !settings_find(&own->settings, spec->name));
}

static StrList inherited_words(const CommandLine *own, const CommandLine *earlier,
                               const char *folder, const char *configuration) {
    StrList words = {0}, arguments = {0};
    strlist_add_words(&words, "ctsbisect", own->command->name, NULL);
    vec_each (setting, &earlier->settings)
        if (is_inherited(setting->spec, own))
            add_inherited(&words, &arguments, setting, folder);
    vec_each (setting, &own->settings)
        add_inherited(&words, &arguments, setting, NULL);
    char *config = path_join(folder, DEFAULT_CONFIG);
    if (path_exists(config) && !strlist_has(&words, "--config"))
        strlist_add_words(&words, "--config", config, NULL);
    free(config);
    if (configuration && !settings_find(&own->settings, "configuration"))
        add_setting(&words, option_named("configuration"), configuration);
    if (arguments.count)
        strlist_add(&words, "--");
    strlist_add_all(&words, &arguments);
    strlist_free(&arguments);
    return words;
}

bool options_inherit(Options *options, const Options *typed, const StrList *earlier,
                     const char *folder, const char *configuration, Error *error) {
    CommandLine own, before = {0};
    bool read = command_line_read(&own, &typed->run.typed, error) &&
                command_line_read(&before, earlier, error);
    StrList words = read ? inherited_words(&own, &before, folder, configuration) : (StrList){0};
    read = read && options_parse(options, &words, error);
    if (read) {
        strlist_free(&options->run.typed);
        strlist_add_all(&options->run.typed, &typed->run.typed);
        str_set(&options->run.state, str_dup(typed->run.state));
        if (!options->suite.source && !options->suite.build && !options->suite.binaries &&
            !options->suite.lit && !options->suite.probe_command)
            options->suite.build = str_dup(folder);
    }
    strlist_free(&words);
    command_line_free(&before);
    command_line_free(&own);
    return read;
}
