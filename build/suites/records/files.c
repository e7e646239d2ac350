#include "build/suites/records/files.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "base/str.h"

/* The saved table is a line with the generation, and then one for each time that a file was read:
 * its identity, its contents and its path. The last line for a path counts. */
static const char HEADING[] = "# ctsbisect files 1, generation ";
static const char SOURCE[] = "<source>", BUILD[] = "<build>";

typedef struct {
    KnownFile known;
    unsigned refreshed, searched;
    uint64_t identity;
    uint64_t hashed_identity, contents; /* 0 until it was read */
    uint64_t indexed_identity;          /* of a folder, when its names were last indexed */
    uint64_t scanned_identity;          /* of a source, when the next two were last read from it */
    StrList optional;
    bool embeds;
    VEC(KnownFiles *) holders; /* for each part of its path, the folders with that name */
} Entry;

struct FileTable {
    char *saved, *source, *build;
    Map by_path, holders_by_name;
    VEC(Entry *) entries;
    unsigned refreshes, marks;
    uint64_t generation;
    Text unsaved;
    bool rewrite; /* the saved table is missing, torn or outdated */
};

static bool is_name_character(char character) {
    return character && (isalnum((unsigned char)character) || strchr("._+-", character));
}

static bool is_at(const char *text, const char *folder) {
    return folder[1] && str_starts(text, folder) && !is_name_character(text[strlen(folder)]);
}

/* One folder may lie within the other, so the longer one is tried first. */
char *files_portable(const FileTable *table, const char *text) {
    bool build_first = strlen(table->build) >= strlen(table->source);
    Text out = {0};
    while (*text) {
        bool build = is_at(text, table->build), source = is_at(text, table->source);
        if (build && (build_first || !source)) {
            text_add(&out, BUILD);
            text += strlen(table->build);
        } else if (source) {
            text_add(&out, SOURCE);
            text += strlen(table->source);
        } else {
            size_t plain = 1 + strcspn(text + 1, "/");
            text_add_bytes(&out, text, plain);
            text += plain;
        }
    }
    return text_take(&out);
}

char *files_local(const FileTable *table, const char *text) {
    if (!strchr(text, '<'))
        return str_format("%s", text);
    char *local = str_replace(text, SOURCE, table->source);
    str_set(&local, str_replace(local, BUILD, table->build));
    return local;
}

bool files_in_project(const FileTable *table, const char *path) {
    return path_below(path, table->source) || path_below(path, table->build);
}

static Entry *entry_for(FileTable *table, const char *path) {
    char *joined = *path == '/' ? NULL : path_join(table->build, path);
    Entry *entry = map_get(&table->by_path, joined ? joined : path);
    if (entry) {
        free(joined);
        return entry;
    }
    entry = mem_alloc(1, sizeof *entry);
    entry->known.path = joined ? joined : str_dup(path);
    char *portable = files_portable(table, entry->known.path);
    entry->known.name = hash_text(portable);
    free(portable);
    map_put(&table->by_path, entry->known.path, entry);
    vec_push(&table->entries, entry);
    return entry;
}

KnownFile *files_get(FileTable *table, const char *path) {
    Entry *entry = entry_for(table, path);
    KnownFile *file = &entry->known;
    if (entry->refreshed == table->refreshes)
        return file;
    entry->refreshed = table->refreshes;
    struct stat status = {0};
    file->kind = stat(file->path, &status) != 0 ? FILE_MISSING
                 : S_ISREG(status.st_mode)      ? FILE_REGULAR
                 : S_ISDIR(status.st_mode)      ? FILE_FOLDER
                                                : FILE_SPECIAL;
    file->time = nanoseconds_of(status.st_mtim);
    file->mode = status.st_mode & 0777;
    entry->identity = hash_identity(&status);
    return file;
}

void files_refresh(FileTable *table) {
    table->refreshes++;
}

unsigned files_new_mark(FileTable *table) {
    return ++table->marks;
}

static void add_line(Text *lines, const Entry *entry) {
    if (entry->hashed_identity && !strchr(entry->known.path, '\n'))
        text_printf(lines, "%" PRIx64 " %" PRIx64 " %s\n", entry->hashed_identity, entry->contents,
                    entry->known.path);
}

static uint64_t hash_names(const char *folder) {
    StrList names = folder_list(folder);
    uint64_t hash = 0;
    vec_each (name, &names)
        hash = hash_pair(hash, hash_text(*name));
    strlist_free(&names);
    return hash;
}

uint64_t files_contents(FileTable *table, KnownFile *file) {
    Entry *entry = (Entry *)file;
    if (entry->hashed_identity == entry->identity)
        return entry->contents;
    uint64_t contents = file->kind == FILE_REGULAR  ? hash_contents(file->path)
                        : file->kind == FILE_FOLDER ? hash_names(file->path)
                                                    : 0;
    contents = hash_pair(file->kind, contents);
    if (entry->hashed_identity && contents != entry->contents &&
        !files_in_project(table, file->path)) {
        table->generation = hash_pair(table->generation, contents);
        table->rewrite = true;
    }
    entry->contents = contents;
    entry->hashed_identity = entry->identity;
    add_line(&table->unsaved, entry);
    return contents;
}

static void load(FileTable *table) {
    char *text = file_contents(table->saved, MEGABYTES(1024)), *cursor = text;
    bool sound = text && str_starts(text, HEADING) && str_ends(text, "\n");
    size_t lines = 0;
    if (sound)
        table->generation = strtoull(str_next_line(&cursor) + strlen(HEADING), NULL, 16);
    else /* what an earlier build in this folder saw is lost, so that may have changed */
        table->generation = (uint64_t)time_now();
    for (char *line; sound && (line = str_next_line(&cursor)); lines++) {
        uint64_t identity = strtoull(line, &line, 16), contents = strtoull(line, &line, 16);
        if (!str_starts(line, " /"))
            continue;
        Entry *entry = entry_for(table, line + 1);
        entry->hashed_identity = identity;
        entry->contents = contents;
    }
    table->rewrite = !sound || lines > 2 * table->entries.count;
    free(text);
}

FileTable *files_open(const char *saved, const char *source, const char *build) {
    FileTable *table = mem_alloc(1, sizeof *table);
    *table = (FileTable){str_dup(saved), str_dup(source), str_dup(build), .refreshes = 1};
    load(table);
    vec_each_pointer (entry, &table->entries)
        if (!files_in_project(table, entry->known.path))
            files_contents(table, files_get(table, entry->known.path));
    return table;
}

static bool rewrite(FileTable *table, Error *error) {
    Text lines = {0};
    text_printf(&lines, "%s%" PRIx64 "\n", HEADING, table->generation);
    vec_each_pointer (entry, &table->entries)
        add_line(&lines, entry);
    bool written = file_replace(table->saved, lines.bytes, lines.length, error);
    table->rewrite = !written;
    text_free(&lines);
    return written;
}

static bool append(const FileTable *table, Error *error) {
    int file = open(table->saved, O_WRONLY | O_APPEND | O_CLOEXEC);
    bool written =
        (file >= 0 && file_write_all(file, table->unsaved.bytes, table->unsaved.length)) ||
        fail_errno(error, "write", table->saved);
    if (file >= 0)
        close(file);
    return written;
}

bool files_save(FileTable *table, Error *error) {
    bool saved =
        table->rewrite ? rewrite(table, error) : !table->unsaved.length || append(table, error);
    text_clear(&table->unsaved);
    return saved;
}

uint64_t files_generation(const FileTable *table) {
    return table->generation;
}

static void free_holders(void *holders) {
    vec_free((KnownFiles *)holders);
    free(holders);
}

void files_close(FileTable *table) {
    vec_each_pointer (entry, &table->entries) {
        free((char *)entry->known.path);
        vec_free(&entry->holders);
        strlist_free(&entry->optional);
        free(entry);
    }
    vec_free(&table->entries);
    map_free(&table->by_path, NULL);
    map_free(&table->holders_by_name, free_holders);
    text_free(&table->unsaved);
    free(table->saved);
    free(table->source);
    free(table->build);
    free(table);
}

/* The searched folders that have, or once had, an entry of this name. */
static KnownFiles *holders_of(FileTable *table, const char *name) {
    KnownFiles *holders = map_get(&table->holders_by_name, name);
    if (!holders)
        map_put(&table->holders_by_name, name, holders = mem_alloc(1, sizeof *holders));
    return holders;
}

static void index_folder(FileTable *table, Entry *folder) {
    if (folder->indexed_identity == folder->identity)
        return;
    files_contents(table, &folder->known);
    StrList names = folder_list(folder->known.path);
    vec_each (name, &names) {
        KnownFiles *holders = holders_of(table, *name);
        bool listed = false;
        for (size_t i = 0; folder->indexed_identity && i < holders->count; i++)
            listed |= holders->items[i] == &folder->known;
        if (!listed)
            vec_push(holders, &folder->known);
    }
    folder->indexed_identity = folder->identity;
    strlist_free(&names);
}

/* A depfile does not say how a header was spelt, so every tail of its path is tried. The index
 * spares us a look at the disk for nearly all of them. */
static uint64_t shadows_of(FileTable *table, Entry *header, unsigned search) {
    uint64_t sum = 0;
    size_t part = 0;
    for (const char *slash = header->known.path; slash; slash = strchr(slash + 1, '/'), part++) {
        if (part == header->holders.count) {
            char *name = str_slice(slash + 1, strcspn(slash + 1, "/"));
            vec_push(&header->holders, holders_of(table, name));
            free(name);
        }
        vec_each_pointer (folder, header->holders.items[part]) {
            if (((Entry *)folder)->searched != search)
                continue;
            char *path = path_join(folder->path, slash + 1);
            const KnownFile *other = files_get(table, path);
            sum += other != &header->known && other->kind == FILE_REGULAR ? other->name : 0;
            free(path);
        }
    }
    return sum;
}

uint64_t files_shadows(FileTable *table, const KnownFiles *folders, const KnownFiles *headers) {
    unsigned search = files_new_mark(table);
    vec_each_pointer (folder, folders) {
        ((Entry *)folder)->searched = search;
        index_folder(table, (Entry *)folder);
    }
    uint64_t sum = 0;
    vec_each_pointer (header, headers)
        sum += shadows_of(table, (Entry *)header, search);
    return sum;
}

static void scan_source(const FileTable *table, Entry *source) {
    static const char OPERATOR[] = "__has_include";
    if (source->scanned_identity == source->identity ||
        !files_in_project(table, source->known.path))
        return;
    source->scanned_identity = source->identity;
    strlist_free(&source->optional);
    char *text = source->known.kind == FILE_REGULAR
                     ? file_contents(source->known.path, MEGABYTES(16))
                     : NULL;
    source->embeds = text && (strstr(text, ".incbin") || strstr(text, ".include \"") ||
                              strstr(text, ".include \\\""));
    for (const char *at = text; at && (at = strstr(at, OPERATOR));) {
        at += strlen(OPERATOR);
        at += strspn(at, " \t(");
        if (*at == '<' || *at == '"')
            strlist_take(&source->optional, str_slice(at + 1, strcspn(at + 1, ">\"\n")));
    }
    free(text);
}

uint64_t files_optional_headers(FileTable *table, const KnownFiles *folders, KnownFile *source) {
    Entry *entry = (Entry *)source;
    scan_source(table, entry);
    uint64_t sum = 0;
    vec_each (name, &entry->optional)
        vec_each_pointer (folder, folders) {
            char *path = path_join(folder->path, *name);
            const KnownFile *found = files_get(table, path);
            sum += found->kind == FILE_REGULAR ? found->name : 0;
            free(path);
        }
    return sum;
}

bool files_embeds_others(const FileTable *table, KnownFile *source) {
    scan_source(table, (Entry *)source);
    return ((Entry *)source)->embeds;
}
