/* Fingerprints, for telling whether something changed. A cache key is one expression that lists
 * what it depends on:
 *
 *     Digest key = DIGEST(key_text(command), key_list(&arguments), key_contents(script));
 *
 * Keys are stored in journals, so a change to a key's parts or their order discards stored work. */
#pragma once

#include <stdbool.h>

#include "base/strlist.h"

typedef struct {
    char hex[21];
} Digest;

typedef struct {
    enum { KEY_NOTHING, KEY_TEXT, KEY_NUMBER, KEY_CONTENTS, KEY_IDENTITY } kind;
    const char *text;
    long long number;
    const StrList *list; /* if set, each of its entries takes the place of `text` in turn */
    bool counted;        /* the list's length comes first */
} KeyPart;

/* Parts are delimited, so "ab","c" differs from "a","bc". NULL differs from "". */
KeyPart key_text(const char *text);
KeyPart key_number(long long number);
/* The list's length, and then its entries. */
KeyPart key_list(const StrList *list);
/* The file's bytes. An unreadable file counts as an empty one. */
KeyPart key_contents(const char *path);
/* The file's path, and what changes whenever it is rewritten, even with its old time stamp. */
KeyPart key_identity(const char *path);
/* One part for each entry of the list, as in key_each(key_identity, &paths). */
KeyPart key_each(KeyPart (*part)(const char *), const StrList *list);
/* Adds nothing unless the condition holds. */
KeyPart key_if(bool condition, KeyPart part);

#define KEY_PARTS(...)                                                                             \
    (const KeyPart[]){__VA_ARGS__}, sizeof((const KeyPart[]){__VA_ARGS__}) / sizeof(KeyPart)
#define DIGEST(...) digest_of_parts(KEY_PARTS(__VA_ARGS__))
Digest digest_of_parts(const KeyPart *parts, size_t count);
Digest digest_of(const char *text);

/* For a key whose parts are only found along the way, as in a walk through a folder. It starts
 * zeroed, and gives the same digest as DIGEST would for all the parts that were added. */
typedef struct {
    unsigned char chain[20];
} Digester;

#define DIGEST_ADD(digester, ...) digester_add_parts(digester, KEY_PARTS(__VA_ARGS__))
void digester_add_parts(Digester *digester, const KeyPart *parts, size_t count);
Digest digester_finish(Digester *digester);
