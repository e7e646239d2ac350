#include "bisect/narrow/bundle/places.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "bisect/narrow/commands.h"
#include "build/suites/cmake/single_steps.h"

/* These stand around a path in an option, a list of folders or a string. */
static const char SEPARATORS[] = "=,:;\"'<>() \t\r\n\\";

/* A suite may be one folder of a repository, and take headers from the others. */
static char *top_of_checkout(const char *source) {
    char *folder = str_dup(source);
    while (folder[1] && !path_exists_in(folder, ".git"))
        str_set(&folder, path_folder(folder));
    if (!folder[1])
        str_set(&folder, str_dup(source));
    return folder;
}

Places places_of_suite(const Suite *suite) {
    Places places = {0};
    bool builds = suite->spec.kind == &CMAKE_SUITE;
    if (builds)
        vec_push(&places, (Place){str_dup(single_step_folder(suite)), str_dup("build"), true});
    vec_push(&places,
             (Place){builds ? top_of_checkout(suite->spec.source) : str_dup(suite->spec.source),
                     str_dup("suite"), true});
    return places;
}

bool places_add_toolchain(Places *places, const char *path, const char *variable) {
    bool wanted = *path && !word_is_among(path, "/usr /usr/local");
    vec_each (place, places)
        wanted &= !str_equal(place->path, path);
    if (wanted)
        vec_push(places, (Place){str_dup(path), str_dup(variable), false});
    return wanted;
}

void places_free(Places *places) {
    vec_each (place, places) {
        free(place->path);
        free(place->variable);
    }
    vec_free(places);
}

/* Places may lie inside one another, and then the innermost counts. */
static const Place *place_at(const Places *places, const char *text) {
    const Place *best = NULL;
    vec_each (place, places) {
        size_t length = strlen(place->path);
        if (strncmp(text, place->path, length) == 0 &&
            (text[length] == '/' || strchr(SEPARATORS, text[length])) &&
            (!best || length > strlen(best->path)))
            best = place;
    }
    return best;
}

char *places_bundled_name(const Places *places, const char *path) {
    char *normal = str_dup(path);
    path_normalise(normal);
    const Place *place = place_at(places, normal);
    char *name = place && place->bundled && path_below(normal, place->path)
                     ? str_format("%s%s", place->variable, normal + strlen(place->path))
                     : NULL;
    free(normal);
    return name;
}

const char *places_find(const Places *places, const char *text, const Place **found) {
    for (const char *at = text; (at = strchr(at, '/')); at += strcspn(at, SEPARATORS))
        if ((*found = place_at(places, at)))
            return at;
    return NULL;
}

char *places_replace(const Places *places, const char *text, const char *lead) {
    Text out = {0};
    const Place *place = NULL;
    for (const char *at; (at = places_find(places, text, &place));
         text = at + strlen(place->path)) {
        text_add_bytes(&out, text, (size_t)(at - text));
        text_printf(&out, "%s%s", place->bundled ? lead : "",
                    place->bundled ? place->variable : place->path);
    }
    text_add(&out, text);
    return text_take(&out);
}
