/* Fingerprints what test programs load. It goes by the files' identities: running tests again is
 * cheap beside reading every library on the loader's paths. */
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"
#include "build/toolchain/inventory.h"

static const char SYSTEM_FOLDERS[] =
    "/usr/lib /usr/lib64 /usr/lib/x86_64-linux-gnu /usr/lib/aarch64-linux-gnu /usr/local/lib";
static const char KERNEL_DRIVERS[] =
    "/proc/driver/nvidia/version /sys/module/amdgpu/version /sys/module/i915/version";
/* Each of the rest is a list of globs. */
static const char LOADABLE[] = "*.so *.so.* *.spv";
static const char DEVICE_LIBRARIES[] = "libsycl* libur_* libpi_* libcuda.* libnvidia-* libze_* "
                                       "libOpenCL* libig[cd]* libpocl* libamdhip* libhsa*";

static void add_folder(StrList *paths, const char *folder, const char *globs) {
    StrList names = folder_list(folder);
    vec_each (name, &names) {
        char *path = path_join(folder, *name);
        if (matches_any(globs, *name))
            strlist_add(paths, path);
        free(path);
    }
    strlist_free(&names);
}

static StrList split_variable(const StrList *env, const char *name, const char *fallback) {
    const char *value = environment_get(env, name);
    StrList parts = {0};
    strlist_add_split(&parts, value ? value : fallback, ":");
    return parts;
}

/* An .icd file holds the name of a driver's library, which may be left to the loader to find. */
static void add_opencl_driver(StrList *paths, const char *file, const StrList *loader_folders) {
    char *text = str_ends(file, ".icd") ? file_contents(file, MEGABYTES(1)) : NULL;
    char *library = str_dup(text ? str_trim(text) : file);
    vec_each (folder, loader_folders)
        if (!strchr(library, '/') && path_exists_in(*folder, library))
            str_set(&library, path_join(*folder, library));
    strlist_take(paths, library);
    free(text);
}

static void add_opencl_drivers(StrList *paths, const StrList *env, const StrList *loader_folders) {
    StrList places = split_variable(env, "OCL_ICD_VENDORS", "/etc/OpenCL/vendors");
    StrList files = split_variable(env, "OCL_ICD_FILENAMES", "");
    vec_each (place, &places) {
        StrList names = folder_list(*place);
        vec_each (name, &names)
            if (str_ends(*name, ".icd"))
                strlist_take(&files, path_join(*place, *name));
        if (!path_is_folder(*place))
            strlist_add(&files, *place);
        strlist_free(&names);
    }
    vec_each (file, &files)
        add_opencl_driver(paths, *file, loader_folders);
    strlist_free(&files);
    strlist_free(&places);
}

static void add_toolchain_folders(const Toolchain *toolchain, StrList *folders) {
    vec_each (tool, &toolchain->inventory->tools) {
        if (tool->role != ROLE_LINK || !str_equal(tool->name, tool->driver))
            continue;
        char *bin = path_folder(tool->driver), *lib = path_join(bin, "../lib");
        str_set(&lib, path_absolute(lib));
        if (!matches_any(SYSTEM_FOLDERS, lib))
            strlist_add_once(folders, lib);
        free(lib);
        free(bin);
    }
}

RuntimeFiles runtime_files(const Toolchain *toolchain, const StrList *env) {
    RuntimeFiles files = {.libraries = split_variable(env, "LD_PRELOAD", "")};
    StrList folders = split_variable(env, "LD_LIBRARY_PATH", ""), system = {0};
    if (toolchain && toolchain->inventory)
        add_toolchain_folders(toolchain, &folders);
    strlist_add_split(&system, SYSTEM_FOLDERS, " ");
    strlist_add_split(&files.kernel, KERNEL_DRIVERS, " ");
    vec_each (folder, &folders)
        add_folder(&files.libraries, *folder, LOADABLE);
    vec_each (folder, &system)
        add_folder(&files.libraries, *folder, DEVICE_LIBRARIES);
    strlist_add_all(&folders, &system);
    add_opencl_drivers(&files.drivers, env, &folders);
    strlist_free(&system);
    strlist_free(&folders);
    return files;
}

void runtime_files_free(RuntimeFiles *files) {
    strlist_free(&files->drivers);
    strlist_free(&files->kernel);
    strlist_free(&files->libraries);
}

Digest runtime_digest(const Toolchain *toolchain, const StrList *env) {
    RuntimeFiles files = runtime_files(toolchain, env);
    Digest digest =
        DIGEST(key_each(key_identity, &files.libraries), key_each(key_contents, &files.kernel),
               key_each(key_identity, &files.drivers));
    runtime_files_free(&files);
    return digest;
}
