#include "bisect/narrow/driver/listing.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/attempt.h"
#include "build/process/environment.h"

/* nvcc prints its lines as a shell would read them, with the variables that it has set. */
static char *with_variables(const char *word, const StrList *env) {
    if (*word != '$')
        return str_dup(word);
    char *name = str_slice(word + 1, strcspn(word + 1, "/"));
    char *whole =
        str_format("%s%s", str_or(environment_get(env, name), ""), word + 1 + strlen(name));
    free(name);
    return whole;
}

static void add_job(Listing *listing, const char *line, const StrList *given) {
    StrList words = {0};
    strlist_add_shell_words(&words, line);
    char *name = words.count ? with_variables(words.items[0], &listing->env) : NULL;
    const char *search = environment_get(listing->env.count ? &listing->env : given, "PATH");
    char *program = name ? path_find_program(name, search) : NULL;
    if (program && !str_equal(name, "rm")) {
        str_set(&words.items[0], str_dup(program));
        vec_push(&listing->jobs, words);
    } else {
        strlist_free(&words);
    }
    free(program);
    free(name);
}

static void add_line(Listing *listing, char *line, const StrList *given) {
    if (str_starts(line, " \"")) {
        add_job(listing, line, given);
    } else if (str_starts(line, "#$ ")) {
        line += strlen("#$ ");
        if (line[strcspn(line, " =")] != '=')
            add_job(listing, line, given);
        else if (word_starts_among(line, "PATH= LD_LIBRARY_PATH= CICC_PATH= NVVMIR_LIBRARY_DIR="))
            strlist_add(&listing->env, str_trim(line));
    }
}

/* The output goes to a file, since a job's log may lose its middle. */
static Listing run_and_read(Task *task, const Narrowing *narrowing, const StrList *command,
                            const char *options, const char *folder) {
    char *program = str_shell_word(command->items[0]);
    char *rest = strlist_command(&(StrList){command->items + 1, .count = command->count - 1});
    /* The wrapper passes all that follows "--" on to the linker. */
    char *script = strlist_has(command, "--")
                       ? str_format("%s %s %s >listing 2>&1 || :", program, options, rest)
                       : str_format("%s %s %s >listing 2>&1 || :", program, rest, options);
    Attempt attempt = attempt_run(task, narrowing, &(AttemptSpec){script, .folder = folder});
    attempt_free(&attempt);
    char *path = path_join(folder, "listing"), *text = file_contents(path, MEGABYTES(256));
    Listing listing = {0};
    char *cursor = text;
    for (char *line; (line = str_next_line(&cursor));)
        add_line(&listing, line, &narrowing->session->suite->spec.env);
    free(text);
    free(path);
    free(script);
    free(rest);
    free(program);
    return listing;
}

/* The driver has removed the folders that it made for its temporary files. */
static void make_folders(const Listing *listing, const char *folder) {
    vec_each (job, &listing->jobs)
        vec_each (word, job) {
            const char *start = strstr(*word, folder);
            char *path =
                start ? str_slice(start, strlen(folder) + strcspn(start + strlen(folder), ","))
                      : NULL;
            if (path)
                folder_make_for(path, &(Error){0});
            free(path);
        }
}

/* Runs the command with options that make it print each job and keep its files. The last job that
 * it printed is the one that failed. */
static Listing last_job_of(Task *task, const Narrowing *narrowing, const StrList *command,
                           const char *options, const char *folder) {
    Listing listing = run_and_read(task, narrowing, command, options, folder);
    while (listing.jobs.count > 1) {
        strlist_free(&listing.jobs.items[0]);
        vec_remove(&listing.jobs, 0);
    }
    return listing;
}

/* The jobs that -### lists for a link cannot always be run. DPC++ writes a linker script for them
 * itself, and looks for its device libraries only in a real run. */
Listing listing_of_driver(Task *task, const Narrowing *narrowing, const StrList *command,
                          const char *folder) {
    bool nvcc = str_starts(path_name(command->items[0]), "nvcc");
    if (!nvcc && strlist_has(command, "-fsycl") && narrowing->finding->stage == STAGE_LINK)
        return last_job_of(task, narrowing, command, "-v -save-temps", folder);
    Listing listing = run_and_read(task, narrowing, command, nvcc ? "--dryrun" : "'-###'", folder);
    make_folders(&listing, folder);
    return listing;
}

Listing listing_of_linker_wrapper(Task *task, const Narrowing *narrowing, const StrList *command,
                                  const char *folder) {
    return last_job_of(task, narrowing, command, "--wrapper-verbose --save-temps", folder);
}

/* The values of llvm-foreach's option, which ends with its equals sign. */
static StrList values_of(const StrList *command, const char *option) {
    StrList values = {0};
    for (size_t at = 1; at < command->count && !str_equal(command->items[at], "--"); at++)
        if (str_starts(command->items[at], option))
            strlist_add(&values, command->items[at] + strlen(option));
    return values;
}

static void replace_in(StrList *words, const char *mark, const char *with) {
    vec_each (word, words)
        str_set(word, str_replace(*word, mark, with));
}

static StrList lines_of(const char *folder, const char *name) {
    char *path = path_join(folder, name), *text = file_contents(path, MEGABYTES(64));
    StrList lines = {0};
    strlist_add_split(&lines, str_or(text, ""), "\n");
    free(text);
    free(path);
    return lines;
}

static StrList words_after_dashes(const StrList *command) {
    StrList words = {0};
    bool after = false;
    vec_each (word, command) {
        if (after)
            strlist_add(&words, *word);
        after |= str_equal(*word, "--");
    }
    return words;
}

Listing listing_of_foreach(const StrList *command, const char *folder) {
    StrList lists = values_of(command, "--in-file-list="),
            marks = values_of(command, "--in-replace="),
            outputs = values_of(command, "--out-replace=");
    char *output = path_join(folder, "output");
    Listing listing = {0};
    for (size_t list = 0; list < lists.count && list < marks.count; list++) {
        StrList lines = lines_of(folder, lists.items[list]);
        while (!list && listing.jobs.count < lines.count)
            vec_push(&listing.jobs, words_after_dashes(command));
        for (size_t line = 0; line < lines.count && line < listing.jobs.count; line++)
            replace_in(&listing.jobs.items[line], marks.items[list], lines.items[line]);
        strlist_free(&lines);
    }
    vec_each (job, &listing.jobs)
        vec_each (mark, &outputs)
            replace_in(job, *mark, output);
    free(output);
    strlist_free(&outputs);
    strlist_free(&marks);
    strlist_free(&lists);
    return listing;
}

void listing_free(Listing *listing) {
    commands_free(&listing->jobs);
    strlist_free(&listing->env);
}
