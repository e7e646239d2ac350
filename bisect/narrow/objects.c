/* Relinks a program from fewer of its categories' objects. That narrows a failed link or run. */
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/relink.h"
#include "bisect/narrow/shrink.h"
#include "bisect/narrow/symbols.h"
#include "build/suites/cmake/single_steps.h"

typedef struct {
    Narrowing *narrowing;
    StrList objects;
    SymbolTable *symbols;
} Relinks;

/* The objects without which there is no program to run, such as that of main, are not searched. */
static Relinks relinks_new(Task *task, Narrowing *narrowing) {
    StrList all =
        single_step_objects(narrowing->session->suite, narrowing->target, narrowing->units);
    Relinks relinks = {narrowing, .symbols = symbols_read(task, narrowing, &all)};
    StrList always = symbols_needed(relinks.symbols, &(StrList){0});
    vec_each_pointer (object, &all)
        if (narrowing->finding->stage != STAGE_RUN || !strlist_has(&always, object))
            strlist_add(&relinks.objects, object);
    strlist_free(&always);
    strlist_free(&all);
    return relinks;
}

static void relinks_free(Relinks *relinks) {
    symbols_free(relinks->symbols);
    strlist_free(&relinks->objects);
}

/* A program can run only if it is whole, so it also gets the objects that define what it uses. */
static StrList objects_of(const Relinks *relinks, const Bitset *chosen) {
    StrList picked = shrink_pick(&relinks->objects, chosen);
    if (relinks->narrowing->finding->stage != STAGE_RUN)
        return picked;
    StrList needed = symbols_needed(relinks->symbols, &picked);
    strlist_free(&picked);
    return needed;
}

static Verdict try_objects(Task *task, void *self, const Bitset *chosen) {
    const Relinks *relinks = self;
    Narrowing *narrowing = relinks->narrowing;
    StrList own = objects_of(relinks, chosen);
    StrList all = single_step_with_shared(narrowing->session->suite, narrowing->target, &own);
    Verdict verdict = relink_probe(task, narrowing, &all);
    strlist_free(&all);
    strlist_free(&own);
    return verdict;
}

static bool is_suspect(const Narrowing *narrowing, const char *object) {
    const Finding *finding = narrowing->finding;
    char *path = path_join(single_step_folder(narrowing->session->suite), object);
    bool suspect =
        (finding->excerpt && strstr(finding->excerpt, object)) ||
        (finding->stage == STAGE_LINK && finding->symbol && file_mentions(path, finding->symbol));
    vec_each_pointer (name, &finding->cases)
        suspect = suspect || file_mentions(path, name);
    free(path);
    return suspect;
}

/* The objects that the log names, or that hold the name of its symbol or of a failing case. */
static Bitset *suspects(const Relinks *relinks) {
    Bitset *found = bitset_new(relinks->objects.count);
    for (size_t index = 0; index < relinks->objects.count; index++)
        if (is_suspect(relinks->narrowing, relinks->objects.items[index]))
            bitset_add(found, index);
    return found;
}

/* A test that names no program of the build stands for a target such as `all`. */
static bool has_command(const Narrowing *narrowing) {
    char *script = single_step_script(narrowing->session->suite, narrowing->target);
    bool has = *str_trim(script);
    free(script);
    return has;
}

/* ld writes ARCHIVE(MEMBER), and nvlink ARCHIVE:MEMBER. */
static bool names_member(const char *text, const char *object) {
    char *by_ld = str_format(".a(%s)", path_name(object)),
         *by_nvlink = str_format(".a:%s'", path_name(object));
    bool named = strstr(text, by_ld) || strstr(text, by_nvlink);
    free(by_ld);
    free(by_nvlink);
    return named;
}

/* A relink takes each library whole, so the objects that were chosen may only be those that draw
 * the faulty member in. */
static void add_named_members(const Narrowing *narrowing) {
    Suite *suite = narrowing->session->suite;
    Finding *finding = narrowing->finding;
    StrList objects = {0}, sources = {0};
    StrList linked = suite->spec.kind->dependencies(suite, narrowing->target);
    suite->spec.kind->compiles(suite, NULL, &objects, &sources);
    for (size_t i = 0; i < objects.count; i++) {
        path_normalise(sources.items[i]);
        if (names_member(str_or(finding->excerpt, ""), objects.items[i]) &&
            strlist_has(&linked, sources.items[i]))
            strlist_take(&finding->sources, narrowing_source_name(narrowing, objects.items[i]));
    }
    strlist_free(&linked);
    strlist_free(&sources);
    strlist_free(&objects);
}

static void take_objects(const Relinks *relinks, const Bitset *fewest) {
    Narrowing *narrowing = relinks->narrowing;
    Finding *finding = narrowing->finding;
    narrowing->objects = objects_of(relinks, fewest);
    narrowing->linked = symbols_needed(relinks->symbols, &narrowing->objects);
    strlist_free(&finding->sources);
    if (finding->stage == STAGE_LINK)
        add_named_members(narrowing);
    vec_each (object, &narrowing->objects)
        strlist_take(&finding->sources, narrowing_source_name(narrowing, *object));
    strlist_free(&finding->narrow.objects);
    strlist_add_all(&finding->narrow.objects, &narrowing->objects);
    if (!narrowing->objects.count)
        narrowing_note(
            narrowing,
            has_command(narrowing)
                ? "It shows with the shared objects alone."
                : "No argument of the test is a program of the build, so no source is named.");
}

static void search(Task *task, Narrowing *narrowing, bool of_cases) {
    if (!narrowing_prepare(task, narrowing, false))
        return;
    Relinks relinks = relinks_new(task, narrowing);
    Bitset *hint = suspects(&relinks);
    ShrinkProblem problem = {
        "objects",       &relinks.objects, hint, .may_be_empty = true, .probe = try_objects,
        .self = &relinks};
    Bitset *fewest =
        of_cases ? shrink_aside(task, narrowing, &problem) : shrink(task, narrowing, &problem);
    if (fewest)
        take_objects(&relinks, fewest);
    else
        narrowing->linked = symbols_needed(relinks.symbols, &relinks.objects);
    free(fewest);
    free(hint);
    relinks_free(&relinks);
}

void narrow_objects(Task *task, Narrowing *narrowing) {
    search(task, narrowing, false);
}

void narrow_objects_of_cases(Task *task, Narrowing *narrowing) {
    search(task, narrowing, true);
}
