/* A log shows what failed, but not all that was tried, so its result only ever accuses. */
#include "bisect/result/from_logs.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/str.h"
#include "bisect/result/blame.h"
#include "classify/classify.h"

typedef struct {
    const char *given;
    char *path;  /* where it can be read, as often as needed */
    FILE *spool; /* the copy of a pipe, or NULL */
    bool is_json;
} Input;

typedef VEC(Input) Inputs;

/* A pipe can be read only once, and its first bytes must be seen before it is handed on. */
static FILE *spooled(FILE *pipe) {
    FILE *copy = tmpfile();
    char block[BUFSIZ];
    for (size_t got; copy && (got = fread(block, 1, sizeof block, pipe));)
        fwrite(block, 1, got, copy);
    if (copy && (ferror(pipe) || fflush(copy) != 0 || ferror(copy))) {
        fclose(copy);
        return NULL;
    }
    return copy;
}

static bool starts_as_json(FILE *stream) {
    char start[256] = "";
    rewind(stream);
    start[fread(start, 1, sizeof start - 1, stream)] = '\0';
    return *str_trim(str_skip_bom(start)) == '{';
}

/* A file that is named as a result is taken for one, so that a damaged result is reported as that
 * and does not pass for a log in which nothing failed. */
static bool input_open(Input *input, Error *error) {
    FILE *stream = fopen(str_equal(input->given, "-") ? "/dev/stdin" : input->given, "re");
    struct stat status;
    bool opened = stream && fstat(fileno(stream), &status) == 0;
    if (opened && (!S_ISREG(status.st_mode) || str_equal(input->given, "-")))
        opened = (input->spool = spooled(stream)) != NULL;
    if (opened) {
        input->path = input->spool ? str_format("/proc/self/fd/%d", fileno(input->spool))
                                   : str_dup(input->given);
        input->is_json =
            str_ends(input->given, ".json") || starts_as_json(input->spool ? input->spool : stream);
    } else {
        error_set_errno(error, "read", input->given);
    }
    if (stream)
        fclose(stream);
    return opened;
}

static void inputs_free(Inputs *inputs) {
    vec_each (input, inputs) {
        free(input->path);
        if (input->spool)
            fclose(input->spool);
    }
    vec_free(inputs);
}

static bool add_log(Result *result, Rules *rules, const Input *input, const LogContext *context,
                    Error *error) {
    Findings found = {0};
    if (!classify_log(rules, input->path, context, &found, error))
        return false;
    if (!found.count)
        result_add_note(result, "%s shows no failure.", input->given);
    vec_each_pointer (finding, &found)
        str_set(&finding->log, str_dup(input->given));
    findings_move(&result->findings, &found);
    return true;
}

static void list_failed_categories(Result *result) {
    vec_each_pointer (finding, &result->findings)
        strlist_add_all(&result->exclude, &finding->categories);
    strlist_sort(&result->exclude);
    vec_each (name, &result->exclude) {
        Category *category = mem_alloc(1, sizeof *category);
        *category = (Category){.name = str_dup(*name), .status = CATEGORY_FAILED};
        vec_push(&result->categories, category);
    }
}

static bool some_did_not_fail(const StrList *seen, const StrList *failed) {
    StrList all = {0};
    strlist_add_all(&all, seen);
    strlist_add_all(&all, failed);
    strlist_sort(&all);
    bool more = all.count > failed->count;
    strlist_free(&all);
    return more;
}

static Finding *fault_of_the_machine(const Result *result) {
    vec_each_pointer (finding, &result->findings)
        if (class_blames_machine(finding->class))
            return finding;
    return NULL;
}

static void judge(Result *result, const StrList *seen) {
    result->status = result->findings.count ? RESULT_ISOLATED : RESULT_CLEAN;
    list_failed_categories(result);
    Finding *fault = fault_of_the_machine(result);
    if (fault) {
        strlist_free(&fault->categories);
        blame_nobody(result, "the log shows that the machine was at fault");
    } else if (result->findings.count && !result->exclude.count) {
        result_set_inconclusive(result, "the log shows a failure, but no category that it is of");
    } else if (!some_did_not_fail(seen, &result->exclude)) {
        blame_review(result);
    }
}

static Result *read_logs(const Inputs *inputs, const StrList *rule_files, const LogContext *given,
                         Error *error) {
    Rules *rules = rules_load(rule_files, error);
    if (!rules)
        return NULL;
    Result *result = result_new("classify");
    StrList seen = {0};
    LogContext context = *given;
    context.categories = &seen;
    bool read = true;
    vec_each (input, inputs)
        read = read && add_log(result, rules, input, &context, error);
    if (read)
        judge(result, &seen);
    strlist_free(&seen);
    rules_free(rules);
    if (read)
        return result;
    result_free(result);
    return NULL;
}

static Result *read_results(const Inputs *inputs, Error *error) {
    StrList paths = {0};
    vec_each (input, inputs)
        strlist_add(&paths, input->path);
    Result *result = result_merge_files(&paths, error);
    if (result && str_equal(result->command, "classify") && !result->categories.count)
        judge(result, &(StrList){0});
    strlist_free(&paths);
    return result;
}

static bool check_one_kind(const Input *first, const Input *other, Error *error) {
    return first->is_json == other->is_json ||
           fail_input(
               error, "%s is a JSON result and %s is a log; give each kind in a run of its own",
               (first->is_json ? first : other)->given, (first->is_json ? other : first)->given);
}

Result *result_read_results_or_logs(const StrList *paths, const StrList *rule_files,
                                    const LogContext *given, Error *error) {
    Inputs inputs = {0};
    vec_each (path, paths)
        vec_push(&inputs, (Input){.given = *path});
    bool opened = inputs.count > 0;
    vec_each (input, &inputs)
        opened = opened && input_open(input, error) && check_one_kind(inputs.items, input, error);
    Result *result = NULL;
    if (opened)
        result = inputs.items[0].is_json ? read_results(&inputs, error)
                                         : read_logs(&inputs, rule_files, given, error);
    inputs_free(&inputs);
    return result;
}
