/* Options as they were given in one place: the top of the configuration file, a configuration in
 * it, or the command line. Each is checked when it is added, so that applying it cannot fail. */
#pragma once

#include "bisect/cli/option_table.h"
#include "bisect/cli/options.h"

enum { MOST_JOBS = 1024 };

typedef struct {
    const OptionSpec *spec;
    char *value; /* "" for a flag; NULL puts the default back */
} Setting;

typedef VEC(Setting) Settings;

/* `label` names the option and its place in the message about a bad value. */
bool settings_add(Settings *settings, const OptionSpec *spec, const char *value, const char *label,
                  Error *error);
/* The last setting of that option, or NULL. */
const Setting *settings_find(const Settings *settings, const char *name);
/* Its value, or NULL. */
const char *settings_value(const Settings *settings, const char *name);
/* The first option among them that names a suite, or NULL. */
const OptionSpec *settings_suite(const Settings *settings);
/* Lays those that apply to `command` over `options`. Lists grow, but for --only. */
void settings_apply(const Settings *settings, const CommandSpec *command, Options *options);
void settings_free(Settings *settings);

/* Frees the option's member of `options`, and zeroes it. */
void option_clear(const OptionSpec *spec, Options *options);
/* As option_clear, and stores the default. */
void option_reset(const OptionSpec *spec, Options *options);
