#include "bisect/git/objects.h"

#include <git2/sys/odb_backend.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/str.h"

#define REPLACE_PREFIX " refs/replace/"

/* git follows a replacement of a replacement this far. libgit2 asks the highest priority first. */
enum { DEEPEST_REPLACEMENT = 5, FIRST_PRIORITY = 100 };

static void add_with_alternates(StrList *folders, const char *from, const char *name) {
    char *joined = path_join(from, name), *folder = path_absolute(joined);
    if (path_is_folder(folder) && !strlist_has(folders, folder)) {
        strlist_add(folders, folder);
        char *list = path_join(folder, "info/alternates");
        char *text = file_contents(list, MEGABYTES(1)), *cursor = text;
        for (const char *line; (line = str_next_line(&cursor));)
            if (*line && *line != '#')
                add_with_alternates(folders, folder, line);
        free(text);
        free(list);
    }
    free(folder);
    free(joined);
}

StrList objects_folders(git_repository *git) {
    StrList folders = {0};
    add_with_alternates(&folders, git_repository_commondir(git), "objects");
    return folders;
}

/* A source of objects that answers for each replaced id with the contents of its replacement. */
typedef struct {
    git_odb_backend backend;
    git_odb *stored;
    Map replacements; /* from an id to its replacement's, both in hexadecimal */
} Replacements;

static const char *replacement_of(const Replacements *self, const git_oid *id) {
    char name[GIT_OID_HEXSZ + 1];
    const char *found = map_get(&self->replacements, git_oid_tostr(name, sizeof name, id));
    for (int depth = 1; found && depth < DEEPEST_REPLACEMENT; depth++)
        if (map_get(&self->replacements, found))
            found = map_get(&self->replacements, found);
    return found;
}

static int read_replacement(void **data, size_t *size, git_object_t *type, git_odb_backend *backend,
                            const git_oid *id) {
    const Replacements *self = (const Replacements *)backend;
    const char *name = replacement_of(self, id);
    git_oid replacement;
    git_odb_object *object = NULL;
    if (!name || git_oid_fromstr(&replacement, name) != 0 ||
        git_odb_read(&object, self->stored, &replacement) != 0)
        return GIT_ENOTFOUND;
    *size = git_odb_object_size(object);
    *type = git_odb_object_type(object);
    char *copy = *data = mem_checked(git_odb_backend_data_alloc(backend, *size + 1));
    memcpy(copy, git_odb_object_data(object), *size);
    copy[*size] = '\0';
    git_odb_object_free(object);
    return 0;
}

static void free_replacements(git_odb_backend *backend) {
    Replacements *self = (Replacements *)backend;
    map_free(&self->replacements, free);
    git_odb_free(self->stored);
    free(self);
}

static bool add_folders(git_odb *objects, const StrList *folders) {
    bool added = true;
    vec_each (folder, folders)
        added = added && git_odb_add_disk_alternate(objects, *folder) == 0;
    return added;
}

static Map read_replacements(const char *references) {
    Map replacements = {0};
    char *copy = str_dup(references), *cursor = copy;
    for (char *line; (line = str_next_line(&cursor));) {
        const char *name = strchrnul(line, ' ');
        if (str_starts(name, REPLACE_PREFIX))
            free(map_put(&replacements, name + strlen(REPLACE_PREFIX),
                         str_slice(line, (size_t)(name - line))));
    }
    free(copy);
    return replacements;
}

static bool add_replacements(git_odb *objects, const StrList *folders, const char *references) {
    Replacements *self = mem_alloc(1, sizeof *self);
    git_odb_init_backend(&self->backend, GIT_ODB_BACKEND_VERSION);
    self->backend.read = read_replacement;
    self->backend.free = free_replacements;
    self->replacements = read_replacements(references);
    if (git_odb_new(&self->stored) == 0 && add_folders(self->stored, folders) &&
        git_odb_add_backend(objects, &self->backend, FIRST_PRIORITY) == 0)
        return true;
    free_replacements(&self->backend);
    return false;
}

bool objects_complete(git_odb *objects, const StrList *folders, const char *references) {
    return add_folders(objects, folders) &&
           (!strstr(references, REPLACE_PREFIX) || add_replacements(objects, folders, references));
}
