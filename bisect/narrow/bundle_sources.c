/* Frees the sources of a failed compile or link from the suite: each becomes one file with its
 * headers inside, and the commands lose every path into the checkout and the build. */
#include "bisect/narrow/bundle.h"
#include "build/suites/cmake/single_steps.h"

#include <unistd.h>

#include "base/path.h"
#include "base/str.h"

typedef struct {
    const char *action; /* NULL copies the file */
    bool keeps_macros;
    bool as_preprocessed; /* by its suffix, which offloading drivers need to find both halves */
} Method;

/* A crash in the preprocessor, and a source that differs by device, take the later ones. */
static const Method METHODS[] = {{"-E -P", false, false},
                                 {"-E", false, true},
                                 {"-E -frewrite-includes", true, false},
                                 {NULL, true, false}};

typedef struct {
    Bundle *bundle;
    const Suite *suite;
    const Method *method;
    StrList written; /* names in the bundle */
    Text script;
} Packing;

/* The word with any file of the suite in it replaced by a copy; NULL for any other path of it. */
static char *local_word(Packing *packing, const char *word) {
    const char *start = strstr(word, single_step_folder(packing->suite));
    start = start ? start : strstr(word, packing->suite->spec.source);
    if (!start)
        return str_dup(word);
    if (!path_exists(start) || path_is_folder(start) ||
        !bundle_copy_in(packing->bundle, start, path_name(start)))
        return NULL;
    strlist_add_once(&packing->written, path_name(start));
    return str_format("%.*s./%s", (int)(start - word), word, path_name(start));
}

static bool is_spent(const Packing *packing, const char *flag) {
    static const char *const SEARCHES[] = {"-I", "-isystem", "-iquote", "-idirafter", "-include"};
    for (size_t i = 0; i < COUNT_OF(SEARCHES); i++)
        if (str_starts(flag, SEARCHES[i]))
            return true;
    return !packing->method->keeps_macros && (str_starts(flag, "-D") || str_starts(flag, "-U"));
}

/* NULL if the flag has to go. */
static char *local_flag(Packing *packing, const char *flag) {
    StrList words = {0};
    strlist_add_shell_words(&words, flag);
    bool kept = words.count && !is_spent(packing, words.items[0]);
    vec_each (word, &words) {
        char *local =
            kept && !str_starts(*word, "-D") ? local_word(packing, *word) : str_dup(*word);
        kept = kept && local;
        str_set(word, local ? local : str_dup(""));
    }
    char *text = kept ? strlist_command(&words) : NULL;
    strlist_free(&words);
    return text;
}

static char *name_for(const Packing *packing, const char *source) {
    const char *name = path_name(source), *dot = strrchr(name, '.');
    const char *suffix = !packing->method->as_preprocessed ? dot ? dot : ""
                         : str_equal(dot, ".c")            ? ".i"
                                                           : ".ii";
    int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));
    /* The number keeps equal names apart, and any name from being an option or a file of ours. */
    return str_format("%zu-%.*s%s", packing->written.count + 1, stem, name, suffix);
}

static bool write_source(Task *task, const Packing *packing, const CompileLine *line,
                         const char *name) {
    if (!packing->method->action)
        return bundle_copy_in(packing->bundle, line->source, name);
    Scratch scratch = scratch_new(packing->bundle->narrowing->session);
    char *path = path_join(scratch.folder, name);
    Text script = {0};
    text_add(&script, scratch.setup);
    compile_line_add(&script, line, &line->flags, packing->method->action, line->source, path);
    JobResult result = job_run(task, &(JobSpec){JOB_BUILD, .script = script.bytes,
                                                .folder = single_step_folder(packing->suite),
                                                .env = single_step_env(packing->suite),
                                                .timeout = packing->suite->spec.step_timeout});
    bool written =
        job_passed(&result) && path_exists(path) && bundle_copy_in(packing->bundle, path, name);
    text_free(&script);
    free(path);
    scratch_free(&scratch);
    return written;
}

/* Adds the compile to the script, and its object to `objects`. */
static bool add_compile(Task *task, Packing *packing, const CompileLine *line, StrList *objects) {
    char *name = line->compiler.count ? name_for(packing, line->source) : NULL;
    if (!name || !write_source(task, packing, line, name)) {
        free(name);
        return false;
    }
    strlist_add(&packing->written, name);
    CompileLine *local = &packing->bundle->line;
    compile_line_free(local);
    local->source = name;
    strlist_add_all(&local->compiler, &line->compiler);
    vec_each (flag, &line->flags) {
        char *kept = local_flag(packing, *flag);
        if (kept)
            strlist_take(&local->flags, kept);
    }
    strlist_take(objects, str_format("%s.o", name));
    compile_line_add(&packing->script, local, &local->flags, "-c", name,
                     objects->items[objects->count - 1]);
    text_add_char(&packing->script, '\n');
    return true;
}

/* Shared objects and the build's libraries stay behind. That leaves symbols undefined, which only
 * matters where it hides the failure. */
static void add_link(Packing *packing, const StrList *objects) {
    char *script = single_step_link_script(packing->suite, packing->bundle->narrowing->target,
                                           objects, "program");
    StrList words = {0};
    strlist_add_shell_words(&words, strrchr(script, '\n') ? strrchr(script, '\n') : script);
    const char *joint = "";
    vec_each (word, &words) {
        if (str_equal(*word, "&&") || str_equal(*word, ":")) {
            joint = *joint ? "\n" : "";
            continue;
        }
        bool of_build = **word != '/' && !str_equal(*word, "program") &&
                        path_exists_in(single_step_folder(packing->suite), *word);
        char *local = str_equal(*word, "@program.rsp") ? strlist_command(objects)
                      : of_build                       ? NULL
                                                       : local_word(packing, *word);
        if (local && **word != '@')
            str_set(&local, str_shell_word(local));
        if (local)
            text_printf(&packing->script, "%s%s", joint, local);
        joint = local ? " " : joint;
        free(local);
    }
    text_add_char(&packing->script, '\n');
    strlist_free(&words);
    free(script);
}

static bool pack(Task *task, Packing *packing) {
    const Narrowing *narrowing = packing->bundle->narrowing;
    bool linking = narrowing->finding->stage == STAGE_LINK, packed = true;
    StrList objects = {0};
    vec_each (object, &narrowing->objects) {
        char *source = single_step_source(packing->suite, *object);
        char *command = source ? single_step_script(packing->suite, *object) : NULL;
        CompileLine line =
            command ? compile_line_parse(command, source, single_step_folder(packing->suite))
                    : (CompileLine){0};
        packed = packed && add_compile(task, packing, linking ? &line : &narrowing->line, &objects);
        compile_line_free(&line);
        free(command);
        free(source);
    }
    if (packed && linking)
        add_link(packing, &objects);
    strlist_free(&objects);
    return packed;
}

static void take_back(const Packing *packing) {
    vec_each (name, &packing->written) {
        char *path = path_join(packing->bundle->folder, *name);
        unlink(path);
        free(path);
    }
}

static bool try_method(Task *task, Bundle *bundle, const Method *method, const char *script) {
    Packing packing = {bundle, bundle->narrowing->session->suite, .method = method};
    bool packed = pack(task, &packing);
    bool kept = packed && (!script || (bundle_put_script(bundle, script, packing.script.bytes) &&
                                       bundle_shows(task, bundle, script)));
    if (kept)
        strlist_add_all(&bundle->files, &packing.written);
    if (script)
        strlist_add(&packing.written, script);
    if (!kept)
        take_back(&packing);
    strlist_free(&packing.written);
    text_free(&packing.script);
    return kept;
}

bool bundle_add_sources(Task *task, Bundle *bundle, const char *script) {
    const Run *run = bundle->narrowing->session->run;
    for (size_t i = 0; i < COUNT_OF(METHODS) && !run_halted(task, run); i++)
        if (try_method(task, bundle, &METHODS[i], script))
            return true;
    if (!run_halted(task, run)) /* they are still worth reading */
        try_method(task, bundle, &METHODS[0], NULL);
    return false;
}
