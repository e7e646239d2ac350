/* Turns the keys of the configuration file into settings. All of the file is checked, whichever
 * command and configuration are in use, so that a mistake shows at once. */
#include "bisect/cli/config.h"

#include <ctype.h>
#include <strings.h>

#include "base/edited_json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

enum { MOST_CONFIGURATIONS = 100, MOST_VARIABLES = 1000, LONGEST_NAME = 64 };

typedef struct {
    ConfigFile *file;
    char *folder; /* "" for the working folder */
    Error *error;
} Reader;

#define refuse(reader, node, format, ...)                                                          \
    fail_input((reader)->error, "%s:%d: " format, (reader)->file->path, edited_json_line(node),    \
               __VA_ARGS__)

static bool check_unique(const Reader *reader, const cJSON *object, const cJSON *member,
                         int (*compare)(const char *, const char *)) {
    for (const cJSON *earlier = object->child; earlier != member; earlier = earlier->next)
        if (compare(earlier->string, member->string) == 0)
            return refuse(reader, member, "\"%.200s\" is already set on line %d; keep one of them",
                          member->string, edited_json_line(earlier));
    return true;
}

static bool is_path(const OptionSpec *spec, const char *value) {
    return (spec->kind == VALUE_FILE || spec->kind == VALUE_FOLDER ||
            (spec->kind == VALUE_OUTPUT && !str_equal(value, "-"))) &&
           value[strspn(value, " \t\r\n")];
}

static bool check_path(const Reader *reader, const cJSON *node, const char *path) {
    if (strchr(path, '\\') || strpbrk(path, "\b\f\n\r\t"))
        return refuse(reader, node, "the path \"%.200s\" has a backslash; write / between folders",
                      path);
    if (str_starts(path, "~/") || str_starts(path, "$"))
        return refuse(reader, node,
                      "nothing is expanded in the path \"%.200s\"; write it in full, or relative "
                      "to this file",
                      path);
    if (*path == ' ' || str_ends(path, " "))
        return refuse(reader, node, "the path \"%.200s\" has a stray space at one end; remove it",
                      path);
    return true;
}

static bool add_setting(const Reader *reader, Settings *settings, const OptionSpec *spec,
                        const cJSON *node, const char *value) {
    bool path = value && is_path(spec, value);
    if (path && !check_path(reader, node, value))
        return false;
    char *label =
        str_format("%s:%d: \"%s\"", reader->file->path, edited_json_line(node), spec->name);
    char *placed = path ? path_join(reader->folder, value) : str_dup(value);
    bool added = settings_add(settings, spec, placed, label, reader->error);
    free(placed);
    free(label);
    return added;
}

static bool takes_numbers(const OptionSpec *spec) {
    return spec->kind == VALUE_COUNT || spec->kind == VALUE_DURATION || spec->kind == VALUE_SIZE ||
           spec->kind == VALUE_PROBABILITY;
}

static bool refuse_type(const Reader *reader, const OptionSpec *spec, const cJSON *node) {
    const char *wanted = spec->kind == VALUE_FLAG       ? "true or false, without quotes"
                         : spec->kind == VALUE_OPTIONAL ? "true, false or a string"
                         : spec->kind == VALUE_VARIABLE ? "an object of names and strings"
                         : takes_numbers(spec)          ? "a number or a string"
                         : spec->repeats                ? "a list of strings"
                                                        : "a string in double quotes";
    return refuse(reader, node, "\"%s\" takes %s", spec->name, wanted);
}

static bool read_scalar(const Reader *reader, Settings *settings, const OptionSpec *spec,
                        const cJSON *node) {
    if (cJSON_IsNull(node))
        return add_setting(reader, settings, spec, node, NULL);
    if (cJSON_IsBool(node) && (spec->kind == VALUE_FLAG || spec->kind == VALUE_OPTIONAL))
        return add_setting(reader, settings, spec, node, cJSON_IsTrue(node) ? "" : NULL);
    if (cJSON_IsString(node) && spec->kind != VALUE_FLAG)
        return add_setting(reader, settings, spec, node, node->valuestring);
    if (!cJSON_IsNumber(node) || !takes_numbers(spec))
        return refuse_type(reader, spec, node);
    char *digits = str_format("%.15g", node->valuedouble);
    bool added = add_setting(reader, settings, spec, node, digits);
    free(digits);
    return added;
}

static bool read_variable(const Reader *reader, Settings *settings, const OptionSpec *spec,
                          const cJSON *member) {
    if (!cJSON_IsString(member))
        return refuse(reader, member, "the value of %.200s needs double quotes around it",
                      member->string);
    if (strchr(member->string, '='))
        return refuse(reader, member, "the name \"%.200s\" has an =; write \"NAME\": \"VALUE\"",
                      member->string);
    char *variable = str_format("%s=%s", member->string, member->valuestring);
    bool added = add_setting(reader, settings, spec, member, variable);
    free(variable);
    return added;
}

static bool read_option(const Reader *reader, Settings *settings, const OptionSpec *spec,
                        const cJSON *node) {
    bool variables = spec->kind == VALUE_VARIABLE, by_name = variables && cJSON_IsObject(node);
    /* A string with a space could mean one word or several. */
    if (spec->repeats && spec->kind == VALUE_WORD && cJSON_IsString(node) &&
        strchr(node->valuestring, ' '))
        return refuse(reader, node, "\"%s\" takes a list with a string for each word", spec->name);
    if (!by_name && !(spec->repeats && cJSON_IsArray(node)))
        return read_scalar(reader, settings, spec, node);
    if (spec->kind == VALUE_NAMES && !node->child)
        return add_setting(reader, settings, spec, node, "");
    if (variables && json_count(node) > MOST_VARIABLES)
        return refuse(reader, node, "\"%s\" is over the limit of %d variables", spec->name,
                      MOST_VARIABLES);
    json_each (item, node) {
        bool read = by_name ? check_unique(reader, node, item, strcmp) &&
                                  read_variable(reader, settings, spec, item)
                            : read_scalar(reader, settings, spec, item);
        if (!read)
            return false;
    }
    return true;
}

static const char *closest_key(const char *key) {
    /* Keys that people are likely to guess, each with the real key. */
    static const char *const GUESSES[][2] = {{"config", "configurations"},
                                             {"cmake", "arguments"},
                                             {"args", "arguments"},
                                             {"environ", "env"},
                                             {"filter", "exclude-file"}};
    for (size_t i = 0; i < COUNT_OF(GUESSES); i++)
        if (str_starts(key, GUESSES[i][0]))
            return GUESSES[i][1];
    return str_equal(key, "exclude") ? "exclude-file" : option_closest(key, PLACE_COMMAND_LINE);
}

static bool refuse_key(const Reader *reader, const cJSON *member) {
    const char *key = member->string, *closest = closest_key(key + strspn(key, "- "));
    if (closest)
        return refuse(reader, member, "unknown key \"%.200s\"; did you mean \"%s\"?", key, closest);
    return refuse(reader, member,
                  "unknown key \"%.200s\"; the keys are the long options of ctsbisect --help", key);
}

static bool read_key(const Reader *reader, Settings *settings, const cJSON *member) {
    const OptionSpec *spec = option_named(member->string);
    bool nested = settings != &reader->file->settings;
    if (nested && (str_equal(member->string, "configurations") ||
                   (spec && spec->place == PLACE_NOT_IN_CONFIGURATIONS)))
        return refuse(reader, member, "\"%s\" belongs at the top level; move it there",
                      member->string);
    if (!spec)
        return refuse_key(reader, member);
    if (spec->place == PLACE_COMMAND_LINE)
        return refuse(reader, member, "\"%s\" is for the command line only; remove it", spec->name);
    const OptionSpec *other_suite =
        spec->suite && !cJSON_IsNull(member) ? settings_suite(settings) : NULL;
    if (other_suite && other_suite->suite != spec->suite)
        return refuse(reader, member, "\"%s\" and \"%s\" name different suites; keep one of them",
                      other_suite->name, spec->name);
    return read_option(reader, settings, spec, member);
}

static bool read_configurations(const Reader *reader, const cJSON *object);

static bool read_keys(const Reader *reader, Settings *settings, const cJSON *object) {
    json_each (member, object) {
        for (char *letter = member->string; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        if (!check_unique(reader, object, member, strcmp))
            return false;
        bool named =
            settings == &reader->file->settings && str_equal(member->string, "configurations");
        if (named ? !read_configurations(reader, member) : !read_key(reader, settings, member))
            return false;
    }
    return true;
}

/* A configuration's name ends up in file names, command lines and reports. */
static bool is_plain_name(const char *name) {
    size_t length = strlen(name);
    char *printable = str_printable(name, length);
    bool plain = length && length <= LONGEST_NAME && !strchr(".- ", *name) &&
                 !str_ends(name, " ") && !strpbrk(name, "/\t\r\n") && str_equal(printable, name);
    free(printable);
    return plain;
}

static bool read_configuration(const Reader *reader, const cJSON *member) {
    if (!is_plain_name(member->string))
        return refuse(reader, member,
                      "\"%.200s\" cannot name a configuration; use 1 to %d bytes of text with no "
                      "/, no space at either end, and no . or - first",
                      member->string, LONGEST_NAME);
    if (!cJSON_IsObject(member))
        return refuse(reader, member, "the configuration \"%s\" takes an object of options in { }",
                      member->string);
    Configuration configuration = {.name = str_dup(member->string)};
    bool read = read_keys(reader, &configuration.settings, member);
    vec_push(&reader->file->configurations, configuration);
    return read;
}

static bool read_configurations(const Reader *reader, const cJSON *object) {
    if (!cJSON_IsObject(object))
        return refuse(reader, object, "\"%s\" takes an object, such as {\"cuda\": {\"run\": true}}",
                      object->string);
    if (json_count(object) > MOST_CONFIGURATIONS)
        return refuse(reader, object, "over the limit of %d configurations; split the file",
                      MOST_CONFIGURATIONS);
    json_each (member, object)
        if (!check_unique(reader, object, member, strcasecmp) ||
            !read_configuration(reader, member))
            return false;
    return true;
}

bool config_parse(ConfigFile *file, const char *path, const char *text, Error *error) {
    *file = (ConfigFile){.path = str_dup(path)};
    cJSON *root = edited_json_parse(text, path, error);
    if (!root)
        return false;
    Reader reader = {file, str_slice(path, (size_t)(path_name(path) - path)), error};
    bool read = cJSON_IsObject(root)
                    ? read_keys(&reader, &file->settings, root)
                    : refuse(&reader, root, "expected an object, such as %s", "{\"build\": \"b\"}");
    free(reader.folder);
    cJSON_Delete(root);
    return read;
}

bool config_read(ConfigFile *file, const char *path, Error *error) {
    Text text = {0};
    *file = (ConfigFile){0};
    bool read = file_read_text(path, MEGABYTES(1), &text, error) &&
                config_parse(file, path, text.bytes, error);
    text_free(&text);
    return read;
}

void config_free(ConfigFile *file) {
    vec_each (configuration, &file->configurations) {
        free(configuration->name);
        settings_free(&configuration->settings);
    }
    vec_free(&file->configurations);
    settings_free(&file->settings);
    free(file->path);
}

const Configuration *config_find(const ConfigFile *file, const char *name, Error *error) {
    StrList names = {0};
    vec_each (configuration, &file->configurations)
        if (strcasecmp(configuration->name, name) == 0)
            return configuration;
    vec_each (configuration, &file->configurations)
        strlist_add(&names, configuration->name);
    const char *closest = strlist_closest(&names, name);
    char *all = strlist_join(&names, ", ");
    char *remedy = closest ? str_format("did you mean %s?", closest) : str_format("it has %s", all);
    error_set(EXIT_BAD_INPUT, error, "%s has no configuration \"%.200s\"; %s", file->path, name,
              remedy);
    free(remedy);
    free(all);
    strlist_free(&names);
    return NULL;
}
