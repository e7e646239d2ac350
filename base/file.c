#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"

enum { BLOCK = 1 << 14 };

bool file_read(const char *path, size_t limit, Text *into, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_errno(error, "read", path);
    char block[BLOCK];
    size_t total = 0;
    text_add(into, "");
    for (size_t got; total <= limit && (got = fread(block, 1, sizeof block, file)); total += got)
        text_add_bytes(into, block, got);
    bool read = !ferror(file) || fail_errno(error, "read", path);
    fclose(file);
    if (read && total > limit)
        return fail_input(error, "%s is over the limit of %zu KiB; is it the right file?", path,
                          limit >> 10);
    return read;
}

bool file_read_text(const char *path, size_t limit, Text *into, Error *error) {
    if (!file_read(path, limit, into, error))
        return false;
    if (strlen(text_view(into)) != into->length)
        return fail_input(
            error, "%s holds NUL bytes, as UTF-16 and binary files do; save it as UTF-8", path);
    return true;
}

char *file_contents(const char *path, size_t limit) {
    Text text = {0};
    if (file_read(path, limit, &text, &(Error){0}))
        return text_take(&text);
    text_free(&text);
    return NULL;
}

bool file_mentions(const char *path, const char *needle) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    size_t length = strlen(needle), held = 0, got;
    char *window = mem_alloc(BLOCK + length, 1);
    bool found = false;
    while (!found && (got = fread(window + held, 1, BLOCK, file))) {
        size_t filled = held + got;
        found = memmem(window, filled, needle, length) != NULL;
        held = filled < length ? filled : length;
        memmove(window, window + filled - held, held);
    }
    free(window);
    fclose(file);
    return found;
}

bool file_write_all(int descriptor, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static bool write_plainly(const char *path, const void *bytes, size_t length, Error *error) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        return fail_errno(error, "write", path);
    bool written = file_write_all(file, bytes, length) || fail_errno(error, "write", path);
    return (close(file) == 0 || fail_errno(error, "write", path)) && written;
}

bool file_write(const char *path, const char *text, Error *error) {
    return write_plainly(path, text, strlen(text), error);
}

/* Returns false, with errno set, if the copy cannot be given all that the file has. */
static bool copy_owner_and_mode(int copy, const struct stat *old) {
    struct stat own;
    bool same = fstat(copy, &own) == 0 && own.st_uid == old->st_uid && own.st_gid == old->st_gid;
    return (same || fchown(copy, old->st_uid, old->st_gid) == 0) &&
           fchmod(copy, old->st_mode & 07777) == 0;
}

static bool draft_with_mode(const char *path, const void *bytes, size_t length, mode_t mode,
                            FileDraft *draft, Error *error) {
    struct stat old;
    bool existed = stat(path, &old) == 0;
    *draft = (FileDraft){path, bytes, .length = length};
    if (existed && !S_ISREG(old.st_mode)) /* a pipe or a device must stay what it is */
        return true;
    draft->target = path_absolute(path);
    draft->copy = str_format("%s.ctsbisect-new", draft->target);
    unlink(draft->copy);
    int file = open(draft->copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    /* Only root can give a file away. Anyone else keeps its owner by writing into it. */
    draft->in_place = file >= 0 && existed && !copy_owner_and_mode(file, &old);
    bool written = (file >= 0 && file_write_all(file, bytes, length) && fsync(file) == 0) ||
                   fail_errno(error, "write", path);
    if (file >= 0)
        close(file);
    if (!written)
        file_draft_discard(draft);
    return written;
}

bool file_draft(const char *path, const void *bytes, size_t length, FileDraft *draft,
                Error *error) {
    return draft_with_mode(path, bytes, length, 0666, draft, error);
}

void file_draft_discard(FileDraft *draft) {
    if (draft->copy)
        unlink(draft->copy);
    free(draft->copy);
    free(draft->target);
    *draft = (FileDraft){0};
}

bool file_draft_commit(FileDraft *draft, Error *error) {
    bool done = true;
    if (draft->copy && !draft->in_place) {
        done = rename(draft->copy, draft->target) == 0 || fail_errno(error, "write", draft->path);
    } else if (draft->path) {
        if (draft->copy)
            unlink(draft->copy); /* it has shown that there is room, and now makes it */
        done = write_plainly(draft->path, draft->bytes, draft->length, error);
    }
    file_draft_discard(draft);
    return done;
}

static bool replace_with_mode(const char *path, const void *bytes, size_t length, mode_t mode,
                              Error *error) {
    FileDraft draft;
    return draft_with_mode(path, bytes, length, mode, &draft, error) &&
           file_draft_commit(&draft, error);
}

bool file_replace(const char *path, const void *bytes, size_t length, Error *error) {
    return replace_with_mode(path, bytes, length, 0666, error);
}

bool file_replace_script(const char *path, const char *text, Error *error) {
    return replace_with_mode(path, text, strlen(text), 0777, error);
}

bool file_make_private(const char *path, Error *error) {
    struct stat status;
    /* Some file systems, such as FAT, have no modes to set. */
    return (stat(path, &status) == 0 &&
            (chmod(path, status.st_mode & S_IRWXU) == 0 || errno == EPERM || errno == ENOTSUP)) ||
           fail_errno(error, "protect", path);
}

bool file_copy(const char *from, const char *to, Error *error) {
    int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return fail_errno(error, "read", from);
    int out = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    char block[BLOCK];
    ssize_t got = -1;
    while (out >= 0 && (got = read(in, block, sizeof block)) > 0 &&
           file_write_all(out, block, (size_t)got)) {
    }
    bool copied = got == 0 || fail_errno(error, "copy to", to);
    close(in);
    return (out < 0 || close(out) == 0 || fail_errno(error, "copy to", to)) && copied;
}

int64_t time_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds_of(now);
}

int64_t file_time(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    int64_t time = nanoseconds_of(status.st_mtim);
    return time ? time : 1;
}

bool folder_make(const char *path, Error *error) {
    if (mkdir(path, 0777) == 0 || path_is_folder(path))
        return true;
    if (errno == ENOENT && *path && !folder_make_for(path, error))
        return false;
    return mkdir(path, 0777) == 0 || (errno == EEXIST && path_is_folder(path)) ||
           fail_errno(error, "make the folder", path);
}

bool folder_make_for(const char *file, Error *error) {
    char *folder = path_folder(file);
    bool made = folder_make(folder, error);
    free(folder);
    return made;
}

StrList folder_list(const char *path) {
    StrList names = {0};
    DIR *folder = opendir(path);
    if (!folder)
        return names;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, ".."))
            strlist_add(&names, entry->d_name);
    closedir(folder);
    strlist_sort(&names);
    return names;
}

bool folder_remove(const char *path, Error *error) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || fail_errno(error, "remove", path);
    bool emptied = true;
    if (S_ISDIR(status.st_mode)) {
        chmod(path, 0700); /* installs and caches leave read-only folders */
        StrList names = folder_list(path);
        vec_each (name, &names) {
            char *child = path_join(path, *name);
            emptied = folder_remove(child, error) && emptied;
            free(child);
        }
        strlist_free(&names);
    }
    return emptied && (remove(path) == 0 || fail_errno(error, "remove", path));
}

uint64_t folder_size(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    if (!S_ISDIR(status.st_mode))
        return (uint64_t)status.st_size;
    uint64_t size = 0;
    StrList names = folder_list(path);
    vec_each (name, &names) {
        char *child = path_join(path, *name);
        size += folder_size(child);
        free(child);
    }
    strlist_free(&names);
    return size;
}
