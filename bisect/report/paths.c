#include "bisect/report/paths.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

enum { LARGEST_LOG_MB = 256 };

static bool copy_log(const char *from, const char *to, const Secrets *secrets, Error *error) {
    Text bytes = {0};
    bool copied = true;
    if (file_read(from, MEGABYTES(LARGEST_LOG_MB), &bytes, &(Error){0})) {
        for (size_t i = 0; i < bytes.length; i++)
            bytes.bytes[i] = (char)(bytes.bytes[i] ? bytes.bytes[i] : '?');
        char *shareable = secrets_remove(secrets, text_view(&bytes));
        copied = folder_make_for(to, error) && file_write(to, shareable, error);
        free(shareable);
    }
    text_free(&bytes);
    return copied;
}

/* Only a probe's own log is copied. A stored result could name any file, and the log that was given
 * to `classify` is the user's already. */
static bool is_a_probe_log(const Finding *finding) {
    return finding->log && finding->reproduce && str_ends(finding->log, ".log") &&
           path_exists(finding->log);
}

bool paths_copy_logs(Result *result, const Secrets *secrets, const char *folder, Error *error) {
    bool copied = true;
    vec_each_pointer (finding, &result->findings) {
        if (!copied || !is_a_probe_log(finding))
            continue;
        char *copy = path_join(folder, path_name(finding->log));
        copied = copy_log(finding->log, copy, secrets, error);
        str_set(&finding->log, copy);
    }
    vec_each_pointer (part, &result->configurations)
        copied = copied && paths_copy_logs(part, secrets, folder, error);
    return copied;
}

static void drop_folder(char **text, const char *folder) {
    char *start = str_format("%s/", folder);
    if (*text && folder[0] && folder[1])
        str_set(text, str_replace(*text, start, ""));
    free(start);
}

void paths_shorten_message(char **message, const SuiteDescription *suite) {
    if (suite && suite->source)
        drop_folder(message, suite->source);
}

/* Compilers name a source as ninja gives it to them, which may be from the build folder. */
static void shorten_location(char **location, const SuiteDescription *suite) {
    if (!*location || !suite->build || !str_starts(*location, "../"))
        return;
    char *whole = path_join(suite->build, *location);
    path_normalise(whole);
    if (path_below(whole, suite->source))
        str_set(location, str_dup(path_below(whole, suite->source)));
    free(whole);
}

static void shorten_sources(Finding *finding, const SuiteDescription *suite) {
    if (!suite || !suite->source)
        return;
    shorten_location(&finding->location, suite);
    drop_folder(&finding->location, suite->source);
    drop_folder(&finding->message, suite->source);
    vec_each (source, &finding->sources)
        drop_folder(source, suite->source);
}

static void shorten_log(Finding *finding, const char *folder) {
    char *log = finding->log && folder && finding->reproduce ? path_absolute(finding->log) : NULL;
    if (log && path_below(log, folder))
        str_set(&finding->log, str_format("./%s", path_below(log, folder)));
    free(log);
}

static const SuiteDescription *suite_of(const Result *result, const char *configuration) {
    vec_each_pointer (part, &result->configurations)
        if (str_equal(part->configuration, configuration))
            return part->suite;
    return result->suite;
}

void paths_shorten(Result *result, const char *report) {
    char *absolute = report ? path_absolute(report) : NULL;
    char *folder = absolute ? path_folder(absolute) : NULL;
    vec_each_pointer (finding, &result->findings) {
        shorten_sources(finding, suite_of(result, finding->configuration));
        shorten_log(finding, folder);
    }
    vec_each_pointer (test, &result->cases)
        paths_shorten_message(&test->message, suite_of(result, test->configuration));
    vec_each_pointer (part, &result->configurations)
        paths_shorten(part, report);
    free(folder);
    free(absolute);
}
