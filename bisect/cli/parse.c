/* Lays the defaults, the configuration file's top level, one configuration and the command line
 * over each other, and refuses what then does not fit together. */
#include "base/path.h"
#include "base/str.h"
#include "bisect/cli/command_line.h"
#include "bisect/cli/config.h"
#include "bisect/cli/invocation.h"
#include "build/process/environment.h"
#include "build/process/machine.h"

enum { DEFAULT_WORKERS = 4 };

typedef struct {
    const StrList *words;
    CommandLine line;
    ConfigFile file;
    Error *error;
} Parse;

static SuiteNamed suite_of(const Options *options) {
    return options->source || options->build ? NAMES_CMAKE
           : options->binaries               ? NAMES_BINARIES
           : options->lit                    ? NAMES_LIT
           : options->probe_command          ? NAMES_COMMAND
                                             : NAMES_NO_SUITE;
}

static void forget_suite(Options *options, bool keep_details) {
    option_each (spec)
        if (spec->suite)
            option_clear(spec, options);
    if (!keep_details) {
        strlist_free(&options->arguments);
        str_set(&options->units, NULL);
    }
}

/* A configuration may add a build folder to the source above it; the command line names a whole
 * suite. A configuration that was asked for keeps its arguments, which are what it is about. */
static void lay_over(const Parse *parse, const Settings *settings, Options *options) {
    const OptionSpec *naming = settings_suite(settings);
    SuiteNamed old = suite_of(options);
    if (old && naming && (settings == &parse->line.settings || naming->suite != old))
        forget_suite(options, naming->suite == old && options->configuration);
    settings_apply(settings, parse->line.command, options);
}

static void start_options(const Parse *parse, Options *options) {
    *options = (Options){.command = parse->line.command ? parse->line.command->name : NULL};
    strlist_add_all(&options->typed, parse->words);
    strlist_add_all(&options->operands, &parse->line.operands);
    option_each (spec)
        option_reset(spec, options);
}

/* `configuration` is NULL for the top level alone. */
static void gather(const Parse *parse, const Configuration *configuration, Options *options) {
    start_options(parse, options);
    lay_over(parse, &parse->file.settings, options);
    if (configuration)
        lay_over(parse, &configuration->settings, options);
    str_set(&options->configuration, str_dup(configuration ? configuration->name : NULL));
    lay_over(parse, &parse->line.settings, options);
    /* These three say what is in force, whatever was given. */
    str_set(&options->configuration, str_dup(configuration ? configuration->name : NULL));
    str_set(&options->config, str_dup(parse->file.path));
    options->matrix = false;
    if (parse->line.command->id == COMMAND_EXCLUDE && options->operands.count)
        str_set(&options->exclude_file, str_dup(options->operands.items[0]));
}

static bool typed(const Parse *parse, const char *name) {
    return settings_value(&parse->line.settings, name) != NULL;
}

static bool check_conflicts(const Parse *parse) {
    static const char *const PAIRS[][2] = {
        {"matrix", "configuration"}, {"match", "any-failure"}, {"lint", "from"}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        if (typed(parse, PAIRS[i][0]) && typed(parse, PAIRS[i][1]))
            return fail_input(parse->error, "--%s and --%s do not go together; keep one of them",
                              PAIRS[i][0], PAIRS[i][1]);
    return true;
}

static bool takes_arguments(const Parse *parse, const Options *options) {
    CommandId command = parse->line.command->id;
    /* These two configure builds of their own, after the pattern of the user's. */
    bool reconfigures = command == COMMAND_COMMITS || command == COMMAND_TOOLCHAINS;
    return options->source || options->lit || (reconfigures && suite_of(options) <= NAMES_CMAKE);
}

/* An option that would have no effect is refused if typed. In the file, it awaits another day. */
static bool check_needs(const Parse *parse, const Options *options) {
    Error *error = parse->error;
    if (typed(parse, "arguments") && !takes_arguments(parse, options))
        return fail_input(error, "the arguments after -- are for -S SOURCE or --lit DIR%s",
                          options->build ? "; -B alone leaves a build configured as it is, so add "
                                           "-S or leave them out"
                                         : "; name one of those, or leave them out");
    if (options->arguments.count && !takes_arguments(parse, options) && suite_of(options) &&
        !settings_suite(&parse->line.settings))
        return fail_input(error,
                          "%s: \"arguments\" would be ignored, since they are for a \"source\" "
                          "or \"lit\"; add that, or remove them",
                          options->config);
    if (typed(parse, "units") && !options->probe_command)
        return fail_input(error, "--units needs --command CMD, which tries them");
    if (!options->slurm && (typed(parse, "workers") || typed(parse, "slurm-test")))
        return fail_input(error, "--workers and --slurm-test need --slurm; on one machine, use -j");
    if (typed(parse, "max-test-time") && !options->run && !options->from.count &&
        suite_of(options) <= NAMES_CMAKE)
        return fail_input(error, "--max-test-time needs --run, or no test is timed");
    return true;
}

static bool check_exclude_file(const Parse *parse, const Options *options) {
    if (parse->line.command->id != COMMAND_EXCLUDE || options->exclude_file)
        return true;
    if (options->configuration)
        return fail_input(parse->error,
                          "%s: the configuration \"%s\" has no \"exclude-file\"; add one",
                          options->config, options->configuration);
    return fail_input(parse->error,
                      "exclude needs the file to keep up to date, as in: ctsbisect exclude "
                      "cuda.filter -B build%s",
                      parse->file.configurations.count ? "; or --configuration NAME, or --matrix"
                                                       : "");
}

static void settle(const Parse *parse, Options *options) {
    bool narrows = parse->line.command->id == COMMAND_NARROW;
    if (!narrows && !takes_arguments(parse, options))
        strlist_free(&options->arguments);
    if (!narrows && !options->probe_command)
        str_set(&options->units, NULL);
    if (typed(parse, "match"))
        options->any_failure = false;
    if (typed(parse, "any-failure"))
        str_set(&options->match, NULL);
    if (!options->slurm)
        options->workers = 0;
    else if (!options->workers)
        options->workers = DEFAULT_WORKERS;
    if (!options->jobs || options->slurm)
        options->jobs = options->slurm           ? options->workers
                        : options->probe_command ? 1
                                                 : machine_cores();
    if (options->jobs > MOST_JOBS)
        options->jobs = MOST_JOBS;
}

static bool finish(const Parse *parse, Options *options) {
    /* The rest of narrow's options come from the last result. */
    bool whole = parse->line.command->id != COMMAND_NARROW;
    if ((whole && !check_needs(parse, options)) || !check_exclude_file(parse, options))
        return false;
    settle(parse, options);
    return true;
}

static bool same_words(const StrList *left, const StrList *right) {
    for (size_t i = 0; i < left->count && i < right->count; i++)
        if (!str_equal(left->items[i], right->items[i]))
            return false;
    return left->count == right->count;
}

static bool build_alike(const Options *one, const Options *other) {
    StrList ours = environment_for_build(&one->env), theirs = environment_for_build(&other->env);
    bool alike = same_words(&one->arguments, &other->arguments) &&
                 (!one->source || same_words(&ours, &theirs));
    strlist_free(&ours);
    strlist_free(&theirs);
    return alike;
}

/* Or the verdicts on one configuration's build would be reported as another's. */
static bool check_build_folders(const Options *matrix, Error *error) {
    vec_each (one, &matrix->configurations)
        for (const Options *other = matrix->configurations.items; other < one; other++)
            if (one->build && str_equal(one->build, other->build) && !build_alike(one, other))
                return fail_input(
                    error,
                    "the configurations \"%s\" and \"%s\" have different arguments or env "
                    "but the same build folder, %s; give each its own, or none",
                    other->configuration, one->configuration, one->build);
    return true;
}

static bool gather_matrix(const Parse *parse, Options *options) {
    gather(parse, NULL, options);
    options->matrix = true;
    settle(parse, options);
    vec_each (configuration, &parse->file.configurations) {
        Options one;
        gather(parse, configuration, &one);
        vec_push(&options->configurations, one);
    }
    if (!check_build_folders(options, parse->error))
        return false;
    vec_each (one, &options->configurations)
        if (!finish(parse, one))
            return false;
    return true;
}

static bool wants_matrix(const Parse *parse) {
    if (!option_applies(option_named("matrix"), parse->line.command) ||
        typed(parse, "configuration"))
        return false;
    const Setting *given = settings_find(&parse->line.settings, "matrix");
    return given ? given->value : settings_value(&parse->file.settings, "matrix");
}

static bool resolve(const Parse *parse, Options *options) {
    const ConfigFile *file = &parse->file;
    const char *name = settings_value(
        typed(parse, "configuration") ? &parse->line.settings : &file->settings, "configuration");
    bool matrix = wants_matrix(parse);
    if ((matrix || name) && !file->path)
        return fail_input(parse->error,
                          "--%s needs a " DEFAULT_CONFIG " in this folder, or --config FILE",
                          matrix ? "matrix" : "configuration");
    if ((matrix || name) && !file->configurations.count)
        return fail_input(parse->error,
                          "%s has no \"configurations\" to choose from; see man ctsbisect.json",
                          file->path);
    if (matrix)
        return gather_matrix(parse, options);
    const Configuration *chosen = name ? config_find(file, name, parse->error) : NULL;
    if (name && !chosen)
        return false;
    gather(parse, chosen, options);
    return finish(parse, options);
}

static bool parse_words(Parse *parse, Options *options) {
    if (!command_line_read(&parse->line, parse->words, parse->error))
        return false;
    if (typed(parse, "help") || typed(parse, "version")) {
        start_options(parse, options);
        options->help = typed(parse, "help");
        options->version = !options->help;
        return true;
    }
    const char *path = settings_value(&parse->line.settings, "config");
    if (!path && path_exists(DEFAULT_CONFIG))
        path = DEFAULT_CONFIG;
    return check_conflicts(parse) && (!path || config_read(&parse->file, path, parse->error)) &&
           resolve(parse, options);
}

bool options_parse(Options *options, const StrList *words, Error *error) {
    Parse parse = {.words = words, .error = error};
    *options = (Options){0};
    bool parsed = parse_words(&parse, options);
    if (!parsed)
        options_free(options);
    config_free(&parse.file);
    command_line_free(&parse.line);
    return parsed;
}

void options_free(Options *options) {
    vec_each (configuration, &options->configurations)
        options_free(configuration);
    vec_free(&options->configurations);
    option_each (spec)
        option_clear(spec, options);
    strlist_free(&options->operands);
    strlist_free(&options->typed);
}
