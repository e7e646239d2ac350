/* Reads the command line with getopt_long. A leading "-" in the short options makes it return the
 * operands in their order, even under POSIXLY_CORRECT. getopt_long cannot be told to refuse
 * abbreviations, so we look each long option up by its exact name, and use getopt_long only to find
 * the values. */
#include "bisect/cli/command_line.h"

#include <ctype.h>
#include <getopt.h>

#include "base/str.h"
#include "base/text.h"

enum { GOT_OPERAND = 1, GOT_LONG = 256 };

typedef struct {
    VEC(struct option) longs;
    Text shorts;
    StrList negations; /* the names of the --no-FLAG entries in `longs` */
} GetoptTables;

static GetoptTables getopt_tables_new(void) {
    GetoptTables tables = {0};
    text_add(&tables.shorts, "-:");
    option_each (spec) {
        int argument = spec->kind == VALUE_FLAG       ? no_argument
                       : spec->kind == VALUE_OPTIONAL ? optional_argument
                                                      : required_argument;
        vec_push(&tables.longs, (struct option){spec->name, argument, NULL, GOT_LONG});
        if (spec->letter)
            text_printf(&tables.shorts, "%c%s", spec->letter, argument ? ":" : "");
        if (option_has_negation(spec)) {
            char *name = str_format("no-%s", spec->name);
            strlist_take(&tables.negations, name);
            vec_push(&tables.longs, (struct option){name, no_argument, NULL, GOT_LONG});
        }
    }
    vec_push(&tables.longs, (struct option){0});
    return tables;
}

static void getopt_tables_free(GetoptTables *tables) {
    vec_free(&tables->longs);
    text_free(&tables->shorts);
    strlist_free(&tables->negations);
}

static bool refuse_unknown(const CommandLine *line, const char *word, const char *name,
                           Error *error) {
    const Setting *last =
        line->settings.count ? &line->settings.items[line->settings.count - 1] : NULL;
    const char *closest = option_closest(name, PLACE_FILE);
    if (str_starts(word, "-D") || str_starts(word, "-G"))
        return fail_input(error, "unknown option %.200s; arguments for CMake or lit go after --",
                          word);
    if (last && last->spec->kind == VALUE_OPTIONAL && str_equal(last->value, ""))
        return fail_input(error, "unknown option %.200s; if it is for srun, write --slurm='%.200s'",
                          word, word);
    if (closest)
        return fail_input(error, "unknown option %.200s; did you mean --%s?", word, closest);
    return fail_input(error, "unknown option %.200s; ctsbisect --help lists the options", word);
}

/* In "--json --run" the file name was forgotten; nobody means a file called "--run". */
static bool lacks_value(const OptionSpec *spec, int found, const char *next_word) {
    bool took_option = optarg && optarg == next_word && *optarg == '-' && optarg[1] &&
                       !isdigit((unsigned char)optarg[1]);
    return found == ':' || (took_option && spec->kind != VALUE_WORD);
}

static bool take_known(CommandLine *line, const OptionSpec *spec, const char *label, int found,
                       const char *next_word, Error *error) {
    if (found == '?')
        return fail_input(error, "%s takes no value; leave out the = and what follows", label);
    if (lacks_value(spec, found, next_word))
        return fail_input(error, "%s lacks its value; write %s %s", label, label,
                          spec->placeholder);
    const OptionSpec *other_suite = spec->suite ? settings_suite(&line->settings) : NULL;
    if (other_suite && other_suite->suite != spec->suite)
        return fail_input(error, "--%s and --%s name different suites; keep one of them",
                          other_suite->name, spec->name);
    const char *value = str_starts(label, "--no-") ? NULL : optarg ? optarg : "";
    return settings_add(&line->settings, spec, value, label, error);
}

/* `at` points at the word in which getopt_long has just found an option. */
static bool take_option(CommandLine *line, int found, char *const *at, Error *error) {
    bool is_long = str_starts(*at, "--");
    const char *start = *at + 1 + is_long;
    char *name = str_slice(start, strcspn(start, "="));
    char *label = is_long ? str_format("--%s", name)
                          : str_format("-%c", found == '?' || found == ':' ? optopt : found);
    /* To getopt_long, "-only" is -o with the file "nly". */
    const OptionSpec *spec = is_long || !option_named(name) ? option_typed_as(label) : NULL;
    bool taken = spec ? take_known(line, spec, label, found, at[1], error)
                      : refuse_unknown(line, *at, name, error);
    free(label);
    free(name);
    return taken;
}

static bool take_command(CommandLine *line, const char *word, Error *error) {
    if (str_equal(word, "help") || str_equal(word, "version"))
        return settings_add(&line->settings, option_named(word), "", word, error);
    line->command = command_named(word);
    if (line->command)
        return true;
    StrList names = command_names();
    const char *closest = strlist_closest(&names, word);
    char *all = strlist_join(&names, ", ");
    if (closest)
        error_set(EXIT_BAD_INPUT, error, "unknown command \"%.200s\"; did you mean %s?", word,
                  closest);
    else
        error_set(EXIT_BAD_INPUT, error, "unknown command \"%.200s\"; the commands are %s", word,
                  all);
    free(all);
    strlist_free(&names);
    return false;
}

static bool take_operand(CommandLine *line, const char *word, Error *error) {
    if (!line->command)
        return take_command(line, word, error);
    strlist_add(&line->operands, word);
    return true;
}

/* For a command that takes no suite, "--" only ends the options. */
static bool take_rest(CommandLine *line, char *const *rest, Error *error) {
    const OptionSpec *arguments = option_named("arguments");
    for (; *rest && line->command; rest++) {
        if (!option_applies(arguments, line->command))
            strlist_add(&line->operands, *rest);
        else if (!settings_add(&line->settings, arguments, *rest, "--", error))
            return false;
    }
    return true;
}

static bool take_words(CommandLine *line, const GetoptTables *tables, const StrList *words,
                       Error *error) {
    optind = 0; /* makes getopt_long forget an earlier command line */
    for (int at = 1;; at = optind) {
        int found = getopt_long((int)words->count, words->items, tables->shorts.bytes,
                                tables->longs.items, NULL);
        if (found == -1)
            return take_rest(line, words->items + optind, error);
        if (found == GOT_OPERAND ? !take_operand(line, optarg, error)
                                 : !take_option(line, found, words->items + at, error))
            return false;
    }
}

/* The shell expands "--from shard-*.json" into one value and several operands. Those operands are
 * meant for --from too. */
static void take_further_results(CommandLine *line) {
    StrList others = {0};
    vec_each (operand, &line->operands) {
        if (str_ends(*operand, ".json"))
            vec_push(&line->settings, (Setting){option_named("from"), str_dup(*operand)});
        else
            strlist_add(&others, *operand);
    }
    strlist_free(&line->operands);
    line->operands = others;
}

static bool refuse_misplaced(const OptionSpec *spec, const CommandSpec *command, Error *error) {
    StrList users = {0};
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (option_applies(spec, &COMMAND_TABLE[i]))
            strlist_add(&users, COMMAND_TABLE[i].name);
    char *names = strlist_join(&users, ", ");
    error_set(EXIT_BAD_INPUT, error, "--%s does not apply to %s, only to %s; leave it out",
              spec->name, command->name, names);
    free(names);
    strlist_free(&users);
    return false;
}

static bool check_against_command(const CommandLine *line, Error *error) {
    const CommandSpec *command = line->command;
    if (!command)
        return fail_input(error, "no command given; try ctsbisect categories -B BUILD, or "
                                 "ctsbisect --help");
    vec_each (setting, &line->settings)
        if (!option_applies(setting->spec, command) && !setting->spec->tolerated)
            return refuse_misplaced(setting->spec, command, error);
    if (line->operands.count < command->least_operands)
        return fail_input(error, "too few operands for %s %s; %s", command->name, command->synopsis,
                          command->operand_advice);
    if (line->operands.count > command->most_operands)
        return fail_input(error, "%s has no use for \"%.200s\"; %s", command->name,
                          line->operands.items[command->most_operands], command->operand_advice);
    return true;
}

bool command_line_read(CommandLine *line, const StrList *words, Error *error) {
    *line = (CommandLine){0};
    GetoptTables tables = getopt_tables_new();
    bool read = !words->count || take_words(line, &tables, words, error);
    getopt_tables_free(&tables);
    if (!read)
        return false;
    if (settings_find(&line->settings, "from"))
        take_further_results(line);
    return settings_find(&line->settings, "help") || settings_find(&line->settings, "version") ||
           check_against_command(line, error);
}

void command_line_free(CommandLine *line) {
    strlist_free(&line->operands);
    settings_free(&line->settings);
}
