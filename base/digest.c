#include "base/digest.h"

#include <git2/odb.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* libgit2 hashes whole buffers only, so each piece's hash is chained to the last. */
static void add_bytes(Digester *digester, const void *bytes, size_t length) {
    enum { SIZE = sizeof digester->chain };
    unsigned char pair[2 * SIZE];
    git_oid hash;
    git_odb_hash(&hash, bytes, length, GIT_OBJECT_BLOB);
    memcpy(pair, digester->chain, SIZE);
    memcpy(pair + SIZE, hash.id, SIZE);
    git_odb_hash(&hash, pair, sizeof pair, GIT_OBJECT_BLOB);
    memcpy(digester->chain, hash.id, SIZE);
}

static void add_text(Digester *digester, const char *field) {
    add_bytes(digester, field ? field : "", field ? strlen(field) + 1 : 0);
}

static void add_number(Digester *digester, long long number) {
    add_bytes(digester, &number, sizeof number);
}

static void add_contents(Digester *digester, const char *path) {
    FILE *file = fopen(path, "rbe");
    char block[1 << 14];
    for (size_t got; file && (got = fread(block, 1, sizeof block, file));)
        add_bytes(digester, block, got);
    if (file)
        fclose(file);
    add_text(digester, NULL);
}

static void add_identity(Digester *digester, const char *path) {
    struct stat status;
    add_text(digester, path);
    if (stat(path, &status) != 0)
        return;
    const long long fields[] = {status.st_size,        (long long)status.st_ino,
                                status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    add_bytes(digester, fields, sizeof fields);
}

Digest digester_finish(Digester *digester) {
    Digest digest;
    for (size_t i = 0; i < sizeof digest.hex / 2; i++)
        snprintf(digest.hex + 2 * i, 3, "%02x", digester->chain[i]);
    return digest;
}

KeyPart key_text(const char *text) {
    return (KeyPart){KEY_TEXT, .text = text};
}

KeyPart key_number(long long number) {
    return (KeyPart){KEY_NUMBER, .number = number};
}

KeyPart key_list(const StrList *list) {
    return (KeyPart){KEY_TEXT, .list = list, .counted = true};
}

KeyPart key_contents(const char *path) {
    return (KeyPart){KEY_CONTENTS, .text = path};
}

KeyPart key_identity(const char *path) {
    return (KeyPart){KEY_IDENTITY, .text = path};
}

KeyPart key_each(KeyPart (*part)(const char *), const StrList *list) {
    return (KeyPart){part(NULL).kind, .list = list};
}

KeyPart key_if(bool condition, KeyPart part) {
    return condition ? part : (KeyPart){.kind = KEY_NOTHING};
}

static void add_part(Digester *digester, const KeyPart *part, const char *text) {
    if (part->kind == KEY_TEXT)
        add_text(digester, text);
    else if (part->kind == KEY_NUMBER)
        add_number(digester, part->number);
    else if (part->kind == KEY_CONTENTS)
        add_contents(digester, text);
    else if (part->kind == KEY_IDENTITY)
        add_identity(digester, text);
}

void digester_add_parts(Digester *digester, const KeyPart *parts, size_t count) {
    for (const KeyPart *part = parts; part < parts + count; part++) {
        if (part->counted)
            add_number(digester, (long long)part->list->count);
        if (!part->list)
            add_part(digester, part, part->text);
        for (size_t i = 0; part->list && i < part->list->count; i++)
            add_part(digester, part, part->list->items[i]);
    }
}

Digest digest_of_parts(const KeyPart *parts, size_t count) {
    Digester digester = {0};
    digester_add_parts(&digester, parts, count);
    return digester_finish(&digester);
}

Digest digest_of(const char *text) {
    return DIGEST(key_text(text));
}
