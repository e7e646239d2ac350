/* Reads each kind of value into its member of Options. */
#include "bisect/cli/settings.h"

#include <ctype.h>
#include <strings.h>

#include "base/quantity.h"
#include "base/str.h"

/* What a value of each kind has to be, to end the sentence "X needs ...". */
static const char *const EXPECTED[] = {
    [VALUE_TEXT] = "a value",
    [VALUE_FILE] = "a file name",
    [VALUE_FOLDER] = "a folder name",
    [VALUE_OUTPUT] = "a file name, or - for standard output",
    [VALUE_NAMES] = "at least one category, as in accessor,event",
    [VALUE_VARIABLE] = "NAME=VALUE, with no space in the name",
    [VALUE_COUNT] = "a whole number from 1 to 1024",
    [VALUE_DURATION] = "a time above zero, such as 90s, 20m or 1h30m",
    [VALUE_SIZE] = "a size with its unit, such as 512M or 20G",
    [VALUE_PROBABILITY] = "a probability above 0 and below 1, such as 0.99 or 99%",
    [VALUE_STRATEGY] = "adaptive or ddmin",
    [VALUE_SHARD] = "I/N, with I from 1 to N and N at most 1024, such as 2/8",
};

/* Returns the text after the number and any spaces, or NULL. */
static const char *read_count(const char *text, size_t *count) {
    char *end = NULL;
    text += strspn(text, " ");
    *count = strtoul(text, &end, 10);
    bool valid = isdigit((unsigned char)*text) && *count >= 1 && *count <= MOST_JOBS;
    return valid ? end + strspn(end, " ") : NULL;
}

static bool read_shard(const char *text, Options *options) {
    const char *rest = read_count(text, &options->suite.shard);
    return rest && *rest == '/' &&
           str_equal(read_count(rest + 1, &options->suite.shard_count), "") &&
           options->suite.shard <= options->suite.shard_count;
}

static bool read_probability(const char *text, double *probability) {
    char *end = NULL;
    *probability = strtod(text, &end);
    if (*end == '%') {
        *probability /= 100;
        end++;
    }
    return !end[strspn(end, " ")] && *probability > 0 && *probability < 1;
}

/* "--memory 16" does not mean 16 bytes. */
static bool read_size(const char *text, uint64_t *bytes) {
    bool has_unit = text[strspn(text, "0123456789. ")];
    return size_parse(text, bytes) && (has_unit || *bytes >= 1024);
}

static bool read_names(const char *text, StrList *names) {
    size_t before = names->count;
    strlist_add_split(names, text, ",\n");
    return names->count > before;
}

static bool read_variable(const char *text, StrList *variables) {
    size_t length = strcspn(text, "= \t\r\n");
    if (!length || text[length] != '=')
        return false;
    vec_each (variable, variables) {
        if (strncmp(*variable, text, length + 1) == 0) {
            str_set(variable, str_dup(text));
            return true;
        }
    }
    strlist_add(variables, text);
    return true;
}

static bool read_text(const OptionSpec *spec, const char *text, void *member) {
    if (spec->repeats)
        strlist_add(member, text);
    else
        str_set(member, str_dup(text));
    return spec->kind == VALUE_WORD || spec->kind == VALUE_OPTIONAL ||
           text[strspn(text, " \t\r\n")];
}

static bool store(const OptionSpec *spec, const char *text, Options *options) {
    void *member = (char *)options + spec->member;
    switch (spec->kind) {
    case VALUE_FLAG:
        return *(bool *)member = true;
    case VALUE_NAMES:
        return read_names(text, member);
    case VALUE_VARIABLE:
        return read_variable(text, member);
    case VALUE_COUNT:
        return str_equal(read_count(text, member), "");
    case VALUE_DURATION:
        return duration_parse(text, member);
    case VALUE_SIZE:
        return read_size(text, member);
    case VALUE_PROBABILITY:
        return read_probability(text, member);
    case VALUE_STRATEGY:
        options->probe.ddmin = strcasecmp(text, "ddmin") == 0;
        return options->probe.ddmin || strcasecmp(text, "adaptive") == 0;
    case VALUE_SHARD:
        return read_shard(text, options);
    default:
        return read_text(spec, text, member);
    }
}

void option_clear(const OptionSpec *spec, Options *options) {
    void *member = (char *)options + spec->member;
    if (spec->repeats)
        strlist_free(member);
    else if (spec->kind == VALUE_FLAG || spec->kind == VALUE_STRATEGY)
        *(bool *)member = false;
    else if (spec->kind == VALUE_DURATION || spec->kind == VALUE_PROBABILITY)
        *(double *)member = 0;
    else if (spec->kind == VALUE_COUNT)
        *(size_t *)member = 0;
    else if (spec->kind == VALUE_SIZE)
        *(uint64_t *)member = 0;
    else if (spec->kind == VALUE_SHARD)
        options->suite.shard = options->suite.shard_count = 0;
    else
        str_set(member, NULL);
}

void option_reset(const OptionSpec *spec, Options *options) {
    option_clear(spec, options);
    if (spec->initial)
        store(spec, spec->initial, options);
}

bool settings_add(Settings *settings, const OptionSpec *spec, const char *value, const char *label,
                  Error *error) {
    Options scratch = {0};
    bool valid = !value || store(spec, value, &scratch);
    option_clear(spec, &scratch);
    if (!valid)
        return fail_input(error, "%s needs %s, not \"%.200s\"", label, EXPECTED[spec->kind], value);
    vec_push(settings, (Setting){spec, str_dup(value)});
    return true;
}

const Setting *settings_find(const Settings *settings, const char *name) {
    const Setting *last = NULL;
    vec_each (setting, settings)
        if (str_equal(setting->spec->name, name))
            last = setting;
    return last;
}

const char *settings_value(const Settings *settings, const char *name) {
    const Setting *setting = settings_find(settings, name);
    return setting ? setting->value : NULL;
}

const OptionSpec *settings_suite(const Settings *settings) {
    vec_each (setting, settings)
        if (setting->spec->suite && setting->value)
            return setting->spec;
    return NULL;
}

void settings_apply(const Settings *settings, const CommandSpec *command, Options *options) {
    if (settings_find(settings, "only"))
        strlist_free(&options->suite.only);
    vec_each (setting, settings) {
        if (!option_applies(setting->spec, command) && !setting->spec->tolerated)
            continue;
        if (setting->value)
            store(setting->spec, setting->value, options);
        else
            option_reset(setting->spec, options);
    }
    strlist_sort(&options->suite.only);
}

void settings_free(Settings *settings) {
    vec_each (setting, settings)
        free(setting->value);
    vec_free(settings);
}
