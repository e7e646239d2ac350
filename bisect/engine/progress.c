/* Writes phases, notes and counts of steps to standard error. */
#include "bisect/engine/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/quantity.h"
#include "base/str.h"
#include "base/text.h"

static const double HEARTBEAT_SECONDS = 60, REDRAW_SECONDS = 0.1;
enum { BAR_WIDTH = 20, LONGEST_LINE = 600, NARROWEST_TERMINAL = 20 };

struct Progress {
    const Secrets *secrets;
    bool quiet, terminal, colour, drawn;
    char phase[LONGEST_LINE];
    size_t done, left, failed;
    double began, shown;
};

Progress *progress_new(bool quiet, const Secrets *secrets) {
    Progress *progress = mem_alloc(1, sizeof *progress);
    const char *no_colour = getenv("NO_COLOR");
    progress->quiet = quiet;
    progress->secrets = secrets;
    progress->terminal = isatty(STDERR_FILENO) && !str_equal(getenv("TERM"), "dumb");
    progress->colour = progress->terminal && !(no_colour && *no_colour);
    progress->began = progress->shown = clock_now();
    return progress;
}

static void erase_bar(Progress *progress) {
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}

void progress_free(Progress *progress) {
    if (progress)
        erase_bar(progress);
    free(progress);
}

/* One line that neither a terminal nor a CI runner takes for a command. */
static char *harmless(const char *text) {
    char *line = str_printable(text, strlen(text));
    str_set(&line, str_replace(line, "\n", " "));
    str_set(&line, str_replace(line, "##[", "## ["));
    str_set(&line, str_replace(line, "##vso[", "## vso["));
    return line;
}

static void print_line(Progress *progress, const char *text) {
    char *line = secrets_remove(progress->secrets, text);
    str_set(&line, harmless(line));
    erase_bar(progress);
    if (!progress->quiet)
        fprintf(stderr, "ctsbisect: %s\n", line);
    free(line);
    progress->shown = progress->terminal ? 0 : clock_now();
}

void progress_phase(Progress *progress, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(progress->phase, sizeof progress->phase, format, arguments);
    va_end(arguments);
    progress->done = progress->left = progress->failed = 0;
    progress->began = clock_now();
    print_line(progress, progress->phase);
}

void progress_note(Progress *progress, const char *format, ...) {
    char note[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    print_line(progress, note);
}

void progress_steps_left(Progress *progress, size_t count) {
    progress->left = count;
}

void progress_step_done(Progress *progress, bool failed) {
    progress->done++;
    progress->failed += failed;
}

static char *counts_of(const Progress *progress) {
    double spent = clock_now() - progress->began;
    if (!progress->done && !progress->left)
        return str_dup(duration_show(spent).text);
    Text counts = {0};
    text_printf(&counts, "%zu", progress->done);
    if (progress->left)
        text_printf(&counts, " of %zu", progress->done + progress->left);
    text_printf(&counts, " steps, %zu failed, %s", progress->failed, duration_show(spent).text);
    if (progress->left && progress->done)
        text_printf(&counts, ", about %s left",
                    duration_show(spent / (double)progress->done * (double)progress->left).text);
    return text_take(&counts);
}

static void draw_bar(Progress *progress, const char *counts) {
    static const char FULL[] = "####################", EMPTY[] = "....................";
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    int room = (size.ws_col >= NARROWEST_TERMINAL ? size.ws_col : 80) - 1;
    fputs("\r\033[K", stderr);
    if (progress->left && room > (int)strlen(counts) + BAR_WIDTH + 3) {
        int filled = (int)(progress->done * BAR_WIDTH / (progress->done + progress->left));
        const char *colour = !progress->colour ? "" : progress->failed ? "\033[31m" : "\033[32m";
        fprintf(stderr, "[%s%.*s%s%.*s] ", colour, filled, FULL, *colour ? "\033[0m" : "",
                BAR_WIDTH - filled, EMPTY);
        room -= BAR_WIDTH + 3;
    }
    fprintf(stderr, "%.*s", room, counts);
    progress->drawn = true;
    progress->shown = clock_now();
}

void progress_tick(Progress *progress) {
    double pause = progress->terminal ? REDRAW_SECONDS : HEARTBEAT_SECONDS;
    if (progress->quiet || clock_now() - progress->shown < pause)
        return;
    char *counts = counts_of(progress);
    if (progress->terminal)
        draw_bar(progress, counts);
    else
        progress_note(progress, "%s: %s", *progress->phase ? progress->phase : "working", counts);
    free(counts);
}
