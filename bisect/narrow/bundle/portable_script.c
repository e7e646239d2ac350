#include "bisect/narrow/bundle/portable_script.h"

#include <ctype.h>
#include <stdio.h>

#include "base/path.h"
#include "base/secrets.h"
#include "base/str.h"
#include "bisect/narrow/commands.h"

static const char START[] = "here=$(cd \"$(dirname \"$0\")\" && pwd)\n"
                            "prefix=${1:+$(cd \"$1\" && pwd)} || exit " CANNOT_TELL "\n"
                            "work=$(mktemp -d) && cd \"$work\" || exit " CANNOT_TELL "\n"
                            "# git bisect run gives up at a status above 127, such as a crash's.\n"
                            "leave() {\n"
                            "    rm -rf \"$work\"\n"
                            "    [ $1 -gt 127 ] && [ -z \"$" RAW_STATUS "\" ] || exit $1\n"
                            "    echo \"The exit status was $1.\" >&2\n"
                            "    exit 1\n"
                            "}\n"
                            "trap 'leave $?' EXIT\n"
                            "trap 'exit " CANNOT_TELL "' HUP INT TERM\n"
                            "export TMPDIR=\"$work\"\n";

static const char CHOOSE[] =
    "\n# Usage: choose PATH NAME... Prints the first NAME that PREFIX has, or else PATH.\n"
    "choose() {\n"
    "    path=$1\n"
    "    shift\n"
    "    for name in ${prefix:+\"$@\"}; do\n"
    "        for found in \"$prefix/bin/$name\" \"$prefix/bin/compiler/$name\"; do\n"
    "            [ -x \"$found\" ] && : >\"$work/chosen\" && echo \"$found\" && return\n"
    "        done\n"
    "    done\n"
    "    [ -x \"$path\" ] && echo \"$path\" && return\n"
    "    command -v \"$1\" || { echo \"$0: $1 is not installed; give a PREFIX\" >&2; return 1; }\n"
    "}\n";

/* Without this, a mistyped prefix would pass for a toolchain that still has the bug. */
static const char CHECK_PREFIX[] =
    "if [ -n \"$prefix\" ] && [ ! -e \"$work/chosen\" ] && [ ! -x \"$prefix/bin/ptxas\" ]; then\n"
    "    echo \"$0: $prefix/bin has none of the tools that this needs\" >&2\n"
    "    exit " CANNOT_TELL "\n"
    "fi\n";

/* Compilers that take the same options, so that one may stand in for another. */
static const char *const FAMILIES[] = {"clang++ icpx g++ c++", "clang icx gcc cc"};

PortableScript portable_new(const Suite *suite) {
    return (PortableScript){.places = places_of_suite(suite)};
}

void portable_free(PortableScript *script) {
    places_free(&script->places);
    strlist_free(&script->tools);
    strlist_free(&script->variables);
    text_free(&script->choices);
    text_free(&script->body);
}

/* "clang++-16" gives "clang++". */
static char *without_version(const char *name) {
    const char *dash = strrchr(name, '-');
    bool versioned = dash && dash[1] && !dash[1 + strspn(dash + 1, "0123456789.")];
    return str_slice(name, versioned ? (size_t)(dash - name) : strlen(name));
}

/* Capitals are left to the environment, and the prefix keeps clear of the script's own names. */
static char *variable_for(const PortableScript *script, const char *name) {
    char *stem = str_replace(name, "++", "xx");
    for (char *at = stem; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    char *variable = str_format("tool_%s", stem);
    if (strlist_has(&script->variables, variable))
        str_set(&variable, str_format("tool_%s_%zu", stem, script->variables.count));
    free(stem);
    return variable;
}

static char *choice_of(const char *path, const char *plain) {
    StrList names = {0}, others = {0};
    strlist_add_words(&names, path, plain, NULL);
    strlist_add_once(&names, path_name(path));
    for (size_t at = 0; at < COUNT_OF(FAMILIES); at++)
        if (word_is_among(plain, FAMILIES[at]))
            strlist_add_split(&others, FAMILIES[at], " ");
    vec_each (other, &others)
        strlist_add_once(&names, *other);
    char *choice = strlist_command(&names);
    strlist_free(&others);
    strlist_free(&names);
    return choice;
}

/* Options that name the tool's own headers and libraries must follow it to another toolchain. */
static void add_home(PortableScript *script, const char *path, const char *variable) {
    const char *bin = NULL;
    for (const char *at = path; (at = strstr(at, "/bin/")); at++)
        bin = at;
    char *home = str_slice(path, bin ? (size_t)(bin - path) : 0);
    char *name = str_format("home%s", variable + strlen("tool"));
    if (places_add_toolchain(&script->places, home, name))
        text_printf(&script->choices, "%s=${%s%%/bin/*}\n", name, variable);
    free(name);
    free(home);
}

char *portable_tool(PortableScript *script, const char *path) {
    size_t at = 0;
    while (at < script->tools.count && !str_equal(script->tools.items[at], path))
        at++;
    if (at == script->tools.count) {
        char *plain = without_version(path_name(path)), *choice = choice_of(path, plain);
        char *variable = variable_for(script, plain);
        text_printf(&script->choices, "%s=$(choose %s) || exit " CANNOT_TELL "\n", variable,
                    choice);
        add_home(script, path, variable);
        strlist_add(&script->tools, path);
        strlist_take(&script->variables, variable);
        free(choice);
        free(plain);
    }
    return str_format("\"$%s\"", script->variables.items[at]);
}

static bool is_sh_script(const char *path) {
    FILE *file = fopen(path, "rbe");
    bool script = file && fgetc(file) == '#';
    if (file)
        fclose(file);
    return script;
}

/* A compiler may be installed inside the checkout, but a script there is the suite's own. */
static bool is_tool(const PortableScript *script, const char *word) {
    if (*word != '/' || !path_is_program(word) || strstr(path_name(word), ".so"))
        return false;
    char *name = places_bundled_name(&script->places, word);
    bool tool = !name || (script->places.count > 1 && str_starts(name, "suite/") &&
                          strstr(name, "/bin/") && !is_sh_script(word));
    free(name);
    return tool;
}

static void add_quoted(Text *out, const char *start, const char *end) {
    char *piece = str_slice(start, (size_t)(end - start));
    if (*piece)
        text_add_shell_word(out, piece);
    free(piece);
}

static void add_with_places(PortableScript *script, const char *word) {
    const Place *place = NULL;
    if (!*word)
        text_add(&script->body, "''");
    for (const char *at; (at = places_find(&script->places, word, &place));
         word = at + strlen(place->path)) {
        add_quoted(&script->body, word, at);
        text_printf(&script->body, "\"$%s\"", place->variable);
    }
    add_quoted(&script->body, word, strchr(word, '\0'));
}

void portable_add_words(PortableScript *script, const StrList *words) {
    for (size_t at = 0; at < words->count; at++) {
        char *tool =
            is_tool(script, words->items[at]) ? portable_tool(script, words->items[at]) : NULL;
        text_add(&script->body, at ? " " : "");
        if (tool)
            text_add(&script->body, tool);
        else
            add_with_places(script, words->items[at]);
        free(tool);
    }
}

void portable_add_exports(PortableScript *script, const StrList *variables) {
    static const char IDENTIFIER[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    vec_each_pointer (variable, variables) {
        char *name = str_slice(variable, strspn(variable, IDENTIFIER));
        const char *rest = variable + strlen(name);
        bool usable = *name && !isdigit((unsigned char)*name) && !secret_is_named(name);
        if (usable && !*rest) {
            text_printf(&script->body, "unset %s\n", name);
        } else if (usable && *rest == '=') {
            text_printf(&script->body, "export %s=", name);
            add_with_places(script, rest + 1);
            text_add_char(&script->body, '\n');
        }
        free(name);
    }
}

void portable_prefer_toolchain(PortableScript *script) {
    text_add(&script->body,
             "[ -z \"$prefix\" ] || export PATH=\"$prefix/bin:$PATH\" "
             "LD_LIBRARY_PATH=\"$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"\n");
}

char *portable_text(const PortableScript *script, const char *name, const char *purpose) {
    bool chooses = script->tools.count > 0;
    return str_format(
        "#!/bin/sh\n"
        "# Usage: %s [PREFIX]\n"
        "# %s\n"
        "# PREFIX is another toolchain to try. The status is 0 once the bug is mended,\n"
        "# and " CANNOT_TELL " if that cannot be told.\n"
        "%s%s%s%s\nsuite=$work/suite build=$work/build\n%s",
        name, purpose, START, chooses ? CHOOSE : "", text_view(&script->choices),
        chooses ? CHECK_PREFIX : "", text_view(&script->body));
}
