#include "bisect/probe/summary.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/path.h"
#include "base/str.h"
#include "bisect/git/repo.h"

static char *commit_of(const char *source) {
    repo_library_start();
    Repo *repo = repo_open(source, &(Error){0});
    git_oid id;
    bool found = repo && repo_resolve(repo, "HEAD", &id, &(Error){0});
    char *folder = found ? str_dup(path_below(source, repo->top)) : NULL;
    /* A folder that merely lies inside some checkout is not of its commit. */
    bool tracked = folder && (!*folder || repo_tracks(repo, &id, folder));
    char *commit = tracked ? str_dup(commit_name(&id).text) : NULL;
    free(folder);
    repo_free(repo);
    repo_library_stop();
    return commit;
}

/* A suite's C compiler often builds only helpers, so the device compilers and C++ come first. */
static char *compiler_among(const StrList *tools) {
    static const char *const NAMES[] = {"nvcc", "hipcc", "icpx", "dpcpp", "++", "clang", "cc"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        vec_each_pointer (tool, tools) {
            size_t length = strcspn(tool, "=");
            if (tool[length] && memmem(tool, length, NAMES[i], strlen(NAMES[i])) &&
                !str_starts(tool, "ccache") && !str_starts(tool, "sccache"))
                return str_dup(tool + length + 1);
        }
    return NULL;
}

static bool read_at(int file, void *into, size_t size, uint64_t offset) {
    return pread(file, into, size, (off_t)offset) == (ssize_t)size;
}

static bool find_comments(int file, Elf64_Shdr *section) {
    Elf64_Ehdr header;
    Elf64_Shdr names;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !read_at(file, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names))
        return false;
    char name[sizeof ".comment"];
    for (size_t i = 0; i < header.e_shnum; i++)
        if (read_at(file, section, sizeof *section, header.e_shoff + i * sizeof *section) &&
            read_at(file, name, sizeof name, names.sh_offset + section->sh_name) &&
            memcmp(name, ".comment", sizeof name) == 0)
            return true;
    return false;
}

/* Each compiler that had a part in a program signs its .comment section. GCC always has, for the
 * start-up files, so any other name is the more telling. */
static char *compiler_of_program(const char *path) {
    char comments[4096] = "", *compiler = NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    Elf64_Shdr section;
    bool read = find_comments(file, &section) && section.sh_size < sizeof comments &&
                read_at(file, comments, section.sh_size, section.sh_offset);
    close(file);
    for (const char *at = comments; read && at < comments + section.sh_size; at += strlen(at) + 1)
        if (*at && !str_starts(at, "Linker") && (!compiler || str_starts(compiler, "GCC")))
            str_set(&compiler, str_dup(at));
    return compiler;
}

static char *compiler_of_binaries(const Suite *suite) {
    if (!suite->units.count || !suite->units.items[0].programs.count)
        return NULL;
    char *path = path_join(suite->spec.source, suite->units.items[0].programs.items[0]);
    char *compiler = compiler_of_program(path);
    free(path);
    return compiler;
}

/* The SYCL-CTS marks the device that it chose with ">", before its type and its name. Where there
 * is no such mark, only a list of one says which device was used. */
static char *device_among(const StrList *lines) {
    vec_each_pointer (line, lines)
        if (str_starts(line, "> ")) {
            const char *type = line + strlen("> "), *name = type + strcspn(type, " ");
            return str_dup(name + strspn(name, " "));
        }
    return lines->count == 1 ? str_dup(lines->items[0]) : NULL;
}

/* A line of sycl-ls ends in the device's name and, in brackets, its driver's version. */
static char *driver_in_sycl_ls(const StrList *lines, const char *device) {
    const char *slash = device ? strstr(device, " / ") : NULL;
    const char *name = slash ? slash + strlen(" / ") : str_or(device, "");
    vec_each_pointer (line, lines) {
        const char *version = strrchr(line, '[');
        if (device && *line == '[' && version > line && str_ends(line, "]") && strstr(line, name))
            return str_slice(version + 1, strlen(version) - 2);
    }
    return NULL;
}

static char *kernel_driver(const StrList *tools) {
    vec_each_pointer (tool, tools)
        if (strstr(tool, " driver="))
            return str_replace(tool, " driver=", " ");
    return NULL;
}

void summarise_environment(Environment *environment, const Suite *suite) {
    bool prebuilt = suite->spec.kind == &BINARIES_SUITE;
    environment->commit = suite->spec.command ? NULL : commit_of(suite->spec.source);
    environment->compiler =
        prebuilt ? compiler_of_binaries(suite) : compiler_among(&environment->tools);
    environment->toolchain_id = str_dup(suite->toolchain.hex);
    environment->device =
        device_among(suite->devices.count ? &suite->devices : &environment->devices);
    environment->driver = driver_in_sycl_ls(&environment->devices, environment->device);
    if (!environment->driver)
        environment->driver = kernel_driver(&environment->tools);
}
