/* Builds Options from four layers, of which a later one overrides an earlier: the defaults, the top
 * level of the configuration file, one configuration in it, and the command line. Then it refuses
 * options that do not fit together. */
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
} Parser;

static SuiteNamed suite_of(const Options *options) {
    return options->suite.source || options->suite.build ? NAMES_CMAKE
           : options->suite.binaries                     ? NAMES_BINARIES
           : options->suite.lit                          ? NAMES_LIT
           : options->suite.probe_command                ? NAMES_COMMAND
                                                         : NAMES_NO_SUITE;
}

static void clear_suite(Options *options, bool keep_details) {
    option_each (spec)
        if (spec->suite)
            option_clear(spec, options);
    if (!keep_details) {
        strlist_free(&options->suite.arguments);
        str_set(&options->suite.units, NULL);
    }
}

/* A layer that names a suite replaces the suite of the layers below it, with one exception: a
 * configuration may add a build folder to the top level's source. When the command line replaces a
 * configuration's suite by one of the same kind, the configuration's arguments are kept, since they
 * are the reason for choosing it. */
static void apply_layer(const Parser *parser, const Settings *settings, Options *options) {
    const OptionSpec *naming = settings_suite(settings);
    SuiteNamed old = suite_of(options);
    if (old && naming && (settings == &parser->line.settings || naming->suite != old))
        clear_suite(options, naming->suite == old && options->run.configuration);
    settings_apply(settings, parser->line.command, options);
    if (settings_find(settings, "run"))
        options->probe.no_run = !options->probe.run;
}

static bool takes_exclude_file(const Parser *parser) {
    return parser->line.command->id == COMMAND_EXCLUDE || parser->line.command->gates;
}

static void start_options(const Parser *parser, Options *options) {
    *options = (Options){.run.command = parser->line.command ? parser->line.command->name : NULL};
    strlist_add_all(&options->run.typed, parser->words);
    strlist_add_all(&options->operands, &parser->line.operands);
    option_each (spec)
        option_reset(spec, options);
}

/* `configuration` is NULL for the top level alone. */
static void build_options(const Parser *parser, const Configuration *configuration,
                          Options *options) {
    start_options(parser, options);
    apply_layer(parser, &parser->file.settings, options);
    if (configuration)
        apply_layer(parser, &configuration->settings, options);
    str_set(&options->run.configuration, str_dup(configuration ? configuration->name : NULL));
    apply_layer(parser, &parser->line.settings, options);
    /* These three members describe what is in force, and not what was asked for. */
    str_set(&options->run.configuration, str_dup(configuration ? configuration->name : NULL));
    str_set(&options->config, str_dup(parser->file.path));
    options->matrix = false;
    options->probe.run |= parser->line.command->gates && !options->probe.no_run;
    if (takes_exclude_file(parser) && options->operands.count)
        str_set(&options->exclude.file, str_dup(options->operands.items[0]));
}

static bool was_typed(const Parser *parser, const char *name) {
    return settings_value(&parser->line.settings, name) != NULL;
}

static bool check_conflicts(const Parser *parser) {
    static const char *const PAIRS[][2] = {
        {"matrix", "configuration"}, {"match", "any-failure"}, {"lint", "from"}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        if (was_typed(parser, PAIRS[i][0]) && was_typed(parser, PAIRS[i][1]))
            return fail_input(parser->error, "--%s and --%s do not go together; keep one of them",
                              PAIRS[i][0], PAIRS[i][1]);
    return true;
}

static bool takes_arguments(const Parser *parser, const Options *options) {
    CommandId command = parser->line.command->id;
    /* These two commands configure builds of their own, so they can use arguments with -B too. */
    bool reconfigures = command == COMMAND_COMMITS || command == COMMAND_TOOLCHAINS;
    return options->suite.source || options->suite.lit ||
           (reconfigures && suite_of(options) <= NAMES_CMAKE);
}

/* An option that would have no effect is refused if it was typed. In the configuration file it is
 * allowed, since it may be meant for another command. */
static bool check_prerequisites(const Parser *parser, const Options *options) {
    Error *error = parser->error;
    if (was_typed(parser, "arguments") && !takes_arguments(parser, options))
        return fail_input(error, "the arguments after -- are for -S SOURCE or --lit DIR%s",
                          options->suite.build
                              ? "; -B alone leaves a build configured as it is, so add "
                                "-S or leave them out"
                              : "; name one of those, or leave them out");
    if (options->suite.arguments.count && !takes_arguments(parser, options) && suite_of(options) &&
        !settings_suite(&parser->line.settings))
        return fail_input(error,
                          "%s: \"arguments\" would be ignored, since they are for a \"source\" "
                          "or \"lit\"; add that, or remove them",
                          options->config);
    if (was_typed(parser, "units") && !options->suite.probe_command)
        return fail_input(error, "--units needs --command CMD, which tries them");
    if (!options->run.slurm && (was_typed(parser, "workers") || was_typed(parser, "slurm-test")))
        return fail_input(error, "--workers and --slurm-test need --slurm; on one machine, use -j");
    if (was_typed(parser, "max-test-time") && !options->probe.run && !options->exclude.from.count &&
        suite_of(options) <= NAMES_CMAKE)
        return fail_input(error, "--max-test-time needs --run, or no test is timed");
    return true;
}

static bool check_exclude_file(const Parser *parser, const Options *options) {
    if (!takes_exclude_file(parser) || options->exclude.file)
        return true;
    if (options->run.configuration)
        return fail_input(parser->error,
                          "%s: the configuration \"%s\" has no \"exclude-file\"; add one",
                          options->config, options->run.configuration);
    return fail_input(parser->error, "%s needs the %s, as in: ctsbisect %s cuda.filter -B build%s",
                      options->run.command,
                      parser->line.command->gates ? "exclude file" : "file to keep up to date",
                      options->run.command,
                      parser->file.configurations.count ? "; or --configuration NAME, or --matrix"
                                                        : "");
}

static bool check_history(const Parser *parser, const Options *options) {
    CommandId command = parser->line.command->id;
    if ((command == COMMAND_TRIAGE || command == COMMAND_HISTORY) && !options->history)
        return fail_input(parser->error,
                          "%s needs the file that keeps past runs; add --history history.db",
                          options->run.command);
    return command != COMMAND_TRIAGE || !options->regression.toolchain_build ||
           options->regression.repo ||
           fail_input(parser->error, "--toolchain-build needs --repo, the compiler's repository");
}

static void resolve_defaults(const Parser *parser, Options *options) {
    bool narrows = parser->line.command->id == COMMAND_NARROW;
    if (!narrows && !takes_arguments(parser, options))
        strlist_free(&options->suite.arguments);
    if (!narrows && !options->suite.probe_command)
        str_set(&options->suite.units, NULL);
    if (was_typed(parser, "match"))
        options->regression.any_failure = false;
    if (was_typed(parser, "any-failure"))
        str_set(&options->regression.match, NULL);
    if (!options->run.slurm)
        options->run.workers = 0;
    else if (!options->run.workers)
        options->run.workers = DEFAULT_WORKERS;
    if (!options->run.jobs || options->run.slurm)
        options->run.jobs = options->run.slurm             ? options->run.workers
                            : options->suite.probe_command ? 1
                                                           : machine_cores();
    if (options->run.jobs > MOST_JOBS)
        options->run.jobs = MOST_JOBS;
}

static bool check_and_complete(const Parser *parser, Options *options) {
    /* The rest of narrow's options come from the last result. */
    bool whole = parser->line.command->id != COMMAND_NARROW;
    if ((whole && !check_prerequisites(parser, options)) || !check_exclude_file(parser, options) ||
        !check_history(parser, options))
        return false;
    resolve_defaults(parser, options);
    return true;
}

static bool same_words(const StrList *left, const StrList *right) {
    for (size_t i = 0; i < left->count && i < right->count; i++)
        if (!str_equal(left->items[i], right->items[i]))
            return false;
    return left->count == right->count;
}

static bool build_alike(const Options *one, const Options *other) {
    StrList ours = environment_for_build(&one->suite.env),
            theirs = environment_for_build(&other->suite.env);
    bool alike = same_words(&one->suite.arguments, &other->suite.arguments) &&
                 (!one->suite.source || same_words(&ours, &theirs));
    strlist_free(&ours);
    strlist_free(&theirs);
    return alike;
}

/* Configurations that build differently must not share a build folder, or the verdicts on one's
 * build would be reported as the other's. */
static bool check_build_folders(const Options *matrix, Error *error) {
    vec_each (one, &matrix->configurations)
        for (const Options *other = matrix->configurations.items; other < one; other++)
            if (one->suite.build && str_equal(one->suite.build, other->suite.build) &&
                !build_alike(one, other))
                return fail_input(
                    error,
                    "the configurations \"%s\" and \"%s\" have different arguments or env "
                    "but the same build folder, %s; give each its own, or none",
                    other->run.configuration, one->run.configuration, one->suite.build);
    return true;
}

static bool build_matrix(const Parser *parser, Options *options) {
    build_options(parser, NULL, options);
    options->matrix = true;
    resolve_defaults(parser, options);
    vec_each (configuration, &parser->file.configurations) {
        Options one;
        build_options(parser, configuration, &one);
        vec_push(&options->configurations, one);
    }
    if (!check_build_folders(options, parser->error))
        return false;
    vec_each (one, &options->configurations)
        if (!check_and_complete(parser, one))
            return false;
    return true;
}

static bool wants_matrix(const Parser *parser) {
    if (!option_applies(option_named("matrix"), parser->line.command) ||
        was_typed(parser, "configuration"))
        return false;
    const Setting *given = settings_find(&parser->line.settings, "matrix");
    return given ? given->value : settings_value(&parser->file.settings, "matrix");
}

static bool resolve(const Parser *parser, Options *options) {
    const ConfigFile *file = &parser->file;
    const char *name = settings_value(was_typed(parser, "configuration") ? &parser->line.settings
                                                                         : &file->settings,
                                      "configuration");
    bool matrix = wants_matrix(parser);
    if ((matrix || name) && !file->path)
        return fail_input(parser->error,
                          "--%s needs a " DEFAULT_CONFIG " in this folder, or --config FILE",
                          matrix ? "matrix" : "configuration");
    if ((matrix || name) && !file->configurations.count)
        return fail_input(parser->error,
                          "%s has no \"configurations\" to choose from; see man ctsbisect.json",
                          file->path);
    if (matrix)
        return build_matrix(parser, options);
    const Configuration *chosen = name ? config_find(file, name, parser->error) : NULL;
    if (name && !chosen)
        return false;
    build_options(parser, chosen, options);
    return check_and_complete(parser, options);
}

static bool parse_words(Parser *parser, Options *options) {
    if (!command_line_read(&parser->line, parser->words, parser->error))
        return false;
    if (was_typed(parser, "help") || was_typed(parser, "version")) {
        start_options(parser, options);
        options->help = was_typed(parser, "help");
        options->version = !options->help;
        return true;
    }
    const char *path = settings_value(&parser->line.settings, "config");
    if (!path && path_exists(DEFAULT_CONFIG))
        path = DEFAULT_CONFIG;
    return check_conflicts(parser) && (!path || config_read(&parser->file, path, parser->error)) &&
           resolve(parser, options);
}

bool options_parse(Options *options, const StrList *words, Error *error) {
    Parser parser = {.words = words, .error = error};
    *options = (Options){0};
    bool parsed = parse_words(&parser, options);
    if (!parsed)
        options_free(options);
    config_free(&parser.file);
    command_line_free(&parser.line);
    return parsed;
}

void options_free(Options *options) {
    vec_each (configuration, &options->configurations)
        options_free(configuration);
    vec_free(&options->configurations);
    option_each (spec)
        option_clear(spec, options);
    strlist_free(&options->operands);
    strlist_free(&options->run.typed);
}
