#include "build/suites/sources.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

static bool looks_like_output(const char *name) {
    static const char *const ENDINGS[] = {".log",  ".out", ".err",  ".txt",
                                          ".json", ".xml", ".html", ".md"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (str_ends(name, ENDINGS[i]))
            return !str_equal(name, "CMakeLists.txt");
    return false;
}

static bool is_output_folder(const char *path) {
    return path_exists_in(path, "CMakeCache.txt") || path_exists_in(path, "CACHEDIR.TAG") ||
           str_equal(path_name(path), "__pycache__");
}

typedef void AddFile(Digester *digester, const char *path);

static void add_folder(Digester *digester, const char *folder, bool top, AddFile *add_file) {
    StrList names = folder_list(folder);
    vec_each (name, &names) {
        char *path = path_join(folder, *name);
        struct stat status;
        bool wanted =
            **name != '.' && !(top && looks_like_output(*name)) && lstat(path, &status) == 0;
        if (wanted && !S_ISDIR(status.st_mode))
            add_file(digester, path);
        else if (wanted && !is_output_folder(path))
            add_folder(digester, path, false, add_file);
        free(path);
    }
    strlist_free(&names);
}

static void add_identity(Digester *digester, const char *path) {
    DIGEST_ADD(digester, key_identity(path));
}

void sources_digest(Digester *digester, const char *root) {
    add_folder(digester, root, true, add_identity);
}

static void add_contents(Digester *digester, const char *path) {
    struct stat status;
    DIGEST_ADD(digester, key_text(path_name(path)));
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        DIGEST_ADD(digester, key_contents(path));
}

void sources_digest_contents(Digester *digester, const char *root) {
    add_folder(digester, root, true, add_contents);
}
