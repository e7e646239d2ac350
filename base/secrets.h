/* Keeps secrets out of text that is meant to be shared. A secret is the password in a URL, or the
 * value of a variable or an argument that is named like a token, a key or a password. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

#define SECRET_MASK "***"

/* The values that are known to be secret, so that they are also found where nothing names them. */
typedef struct {
    StrList values;
} Secrets;

/* Those of our own environment. */
Secrets secrets_of_environment(void);
/* Adds those of a command line, or of a list of NAME=VALUE. */
void secrets_add_words(Secrets *secrets, const StrList *words);
void secrets_add_all(Secrets *secrets, const Secrets *more);
void secrets_free(Secrets *secrets);

bool secret_is_named(const char *name);
/* Whether the word is an option such as --token, whose value is the next word. */
bool secret_follows(const char *word);
/* The text, with SECRET_MASK for each known secret and each that the text itself names. */
char *secrets_remove(const Secrets *secrets, const char *text) NEVER_NULL;
/* Masks the known secrets in place, and returns the new length. */
size_t secrets_mask_bytes(const Secrets *secrets, char *bytes, size_t length);
/* The same for a file. One that holds none is left alone. */
bool secrets_remove_from_file(const Secrets *secrets, const char *path, Error *error);
/* The same as secrets_remove, knowing only the secrets of our own environment. */
char *without_secrets(const char *text) NEVER_NULL;
