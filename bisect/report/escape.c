#include "bisect/report/escape.h"

#include <ctype.h>
#include <stdarg.h>

#include "base/str.h"

void escape_markup(Text *out, const char *text) {
    while (*text) {
        size_t plain = strcspn(text, "&<>\"'");
        text_add_bytes(out, text, plain);
        text += plain;
        if (*text)
            text_printf(out, "&#%d;", *text++);
    }
}

void markup_printf(Text *out, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    for (const char *slot; (slot = strstr(pattern, "%s")); pattern = slot + 2) {
        text_add_bytes(out, pattern, (size_t)(slot - pattern));
        escape_markup(out, va_arg(arguments, const char *));
    }
    va_end(arguments);
    text_add(out, pattern);
}

static bool opens_command(const char *report, const char *bracket) {
    const char *name = bracket;
    while (name > report && islower((unsigned char)name[-1]))
        name--;
    return name - report >= 2 && name[-1] == '#' && name[-2] == '#';
}

char *escape_runner_commands(const char *report, Syntax syntax) {
    static const struct {
        const char *colon, *bracket;
    } ESCAPES[] = {
        [SYNTAX_TEXT] = {"\\:", "\\["},
        [SYNTAX_JSON] = {"\\u003a", "\\u005b"},
        [SYNTAX_MARKUP] = {"&#58;", "&#91;"},
        [SYNTAX_COMMANDS] = {":", "["},
    };
    Text out = {0};
    /* Runners skip leading white space, Unicode's too, so only visible ASCII starts a line. */
    bool started = false;
    for (const char *at = report; *at; at++) {
        if (!started && at[0] == ':' && at[1] == ':')
            text_add(&out, ESCAPES[syntax].colon);
        else if (*at == '[' && opens_command(report, at))
            text_add(&out, ESCAPES[syntax].bracket);
        else
            text_add_char(&out, *at);
        started = *at != '\n' && (started || (*at > ' ' && *at <= '~'));
    }
    return text_take(&out);
}
