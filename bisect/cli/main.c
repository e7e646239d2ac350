/* The program: parses the command line, runs the command, and reports what went wrong. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/secrets.h"
#include "base/str.h"
#include "base/version.h"
#include "bisect/cli/complete.h"
#include "bisect/cli/dispatch.h"
#include "bisect/cli/help.h"
#include "bisect/cli/invocation.h"
#include "bisect/report/escape.h"
#include "build/process/supervisor.h"

static int print_owned(char *text) {
    fputs(text, stdout);
    free(text);
    return EXIT_CLEAN;
}

static int run_words(const StrList *words, Error *error) {
    if (complete_wanted(words))
        return print_owned(complete_text(words));
    Options options;
    if (!options_parse(&options, words, error))
        return error->status;
    int status = options.help      ? print_owned(help_text(command_named(options.run.command)))
                 : options.version ? print_owned(str_dup("ctsbisect " CTSBISECT_VERSION "\n"))
                                   : dispatch(&options, error);
    options_free(&options);
    return status;
}

/* A message may quote a name or a log, which must stay text on a terminal and in a CI job. */
static int report_error(const Error *error) {
    char *message = without_secrets(error->message);
    str_set(&message, str_printable(message, strlen(message)));
    str_set(&message, escape_runner_commands(message, SYNTAX_TEXT));
    fprintf(stderr, "ctsbisect: %s\n", message);
    free(message);
    return error->status;
}

/* If a standard stream is closed, the next file that we open would take its number. /dev/null is
 * opened for reading, so that a write to the stream still fails. */
static void occupy_closed_streams(void) {
    int descriptor;
    while ((descriptor = open("/dev/null", O_RDONLY)) >= 0 && descriptor <= STDERR_FILENO)
        continue;
    if (descriptor >= 0)
        close(descriptor);
}

int main(int argc, char **argv) {
    if (supervisor_wanted(argc, argv))
        return supervisor_main(argc, argv);
    occupy_closed_streams();
    /* With these ignored, a closed pipe or a file size limit makes a write fail, which we check. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    StrList words = {0};
    for (int i = 0; i < argc; i++)
        strlist_add(&words, argv[i]);
    Error error = {0};
    int status = run_words(&words, &error);
    strlist_free(&words);
    if (fflush(stdout) != 0 || ferror(stdout))
        error_set_errno(&error, "write to", "standard output");
    return error.status ? report_error(&error) : status;
}
