#include "build/suites/cmake/layout.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

const Layout SYCL_CTS_LAYOUT = {"tests", "test_*", "test_all", "SYCL_CTS_EXCLUDE_TEST_CATEGORIES"};
static const Layout OPENCL_CTS_LAYOUT = {.categories = "test_conformance", .programs = "test_*"};

static const char SHARED_FOLDER[] = "common";
enum { DEEPEST_CATEGORY = 3 };

Layout layout_for(const char *source, const Layout *given) {
    bool opencl = path_exists_in(source, "test_conformance/CMakeLists.txt");
    const Layout *preset = opencl ? &OPENCL_CTS_LAYOUT : &SYCL_CTS_LAYOUT;
    return (Layout){
        given->categories ? given->categories : preset->categories,
        given->programs ? given->programs : preset->programs,
        given->combined ? given->combined : preset->combined,
        given->exclude_variable ? given->exclude_variable : preset->exclude_variable,
    };
}

const char *layout_category_of(const Layout *layout, const char *folder) {
    char *root = str_dup(layout->categories);
    path_normalise(root);
    const char *below = str_equal(root, ".") || !*root ? folder : path_below(folder, root);
    free(root);
    if (!below || !*below || str_equal(below, ".") || path_below(below, SHARED_FOLDER))
        return NULL;
    return path_name(below);
}

/* A folder that only holds other categories, as tests/extension does, is not one itself. */
static void add_categories(const char *folder, int depth, StrList *names) {
    size_t before = names->count;
    bool has_sources = false;
    StrList entries = folder_list(folder);
    vec_each (entry, &entries) {
        char *path = path_join(folder, *entry);
        bool shared = depth == 0 && str_equal(*entry, SHARED_FOLDER);
        if (depth < DEEPEST_CATEGORY && !shared && **entry != '.' && path_is_folder(path))
            add_categories(path, depth + 1, names);
        has_sources |= str_ends(*entry, ".cpp") || str_ends(*entry, ".c");
        free(path);
    }
    strlist_free(&entries);
    if (depth && (names->count == before || has_sources) &&
        path_exists_in(folder, "CMakeLists.txt"))
        strlist_add(names, path_name(folder));
}

StrList layout_folder_categories(const char *source, const Layout *given) {
    char *root = path_join(source, layout_for(source, given).categories);
    StrList names = {0};
    add_categories(root, 0, &names);
    strlist_sort(&names);
    free(root);
    return names;
}
