#include "base/secrets.h"

#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"
#include "base/text.h"

/* A shorter value would also match ordinary words, so it is masked only beside its name. */
enum { SHORTEST_SOUGHT = 6, SHORTEST_TOKEN = 16, LONGEST_NAME = 200 };

static const char NAME_LETTERS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.";

typedef struct {
    const char *start;
    size_t length;
} Piece;

static bool is_word(Piece piece, const char *word) {
    return piece.length == strlen(word) && strncasecmp(piece.start, word, piece.length) == 0;
}

static bool ends_with(Piece piece, const char *word) {
    size_t length = strlen(word);
    return piece.length >= length &&
           strncasecmp(piece.start + piece.length - length, word, length) == 0;
}

static bool is_secret_part(Piece part) {
    static const char *const ENDINGS[] = {"token",     "password",  "passwd",      "passphrase",
                                          "secret",    "apikey",    "credentials", "credential",
                                          "accesskey", "secretkey", "privatekey",  "authorization"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (ends_with(part, ENDINGS[i]))
            return true;
    return is_word(part, "key") || is_word(part, "auth");
}

bool secret_is_named(const char *name) {
    if (str_starts(name, "-D"))
        name += 2;
    Piece part = {name, 0};
    size_t parts = 0;
    for (; *name; name += part.length + (name[part.length] != '\0')) {
        part = (Piece){name, strcspn(name, "_-.")};
        parts += part.length > 0;
        if (is_secret_part(part))
            return true;
    }
    /* DB_PASS and DB_PWD are passwords, but PWD is a folder and -print-pass a compiler's. */
    return parts > 1 && (str_equal(part.start, "PASS") || str_equal(part.start, "PWD") ||
                         str_equal(part.start, "PAT"));
}

bool secret_follows(const char *word) {
    return str_starts(word, "--") && !word[strspn(word, NAME_LETTERS)] && secret_is_named(word);
}

/* An option such as -DUSE_AUTH=ON only switches something. */
static bool is_switch(Piece value) {
    static const char *const WORDS[] = {"", "on", "off", "true", "false", "yes", "no", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (is_word(value, WORDS[i]))
            return true;
    return false;
}

/* The name that ends at `end`, without the type of CMake's NAME:TYPE. Returns where it starts. */
static const char *name_before(const char *text, const char *end, char **name) {
    const char *start = end;
    while (start > text && end - start < LONGEST_NAME &&
           (strchr(NAME_LETTERS, start[-1]) || start[-1] == ':'))
        start--;
    while (start < end && *start == ':')
        start++;
    *name = str_slice(start, (size_t)(end - start));
    for (char *colon = *name; (colon = strchr(colon, ':'));)
        *colon = '_';
    return start;
}

/* Tests print things such as key=3, so those two words count alone only in a URL's query. */
static bool names_secret(const char *text, const char *equals) {
    char *name = NULL;
    const char *start = name_before(text, equals, &name);
    bool in_query = start > text && strchr("?&", start[-1]);
    bool named = secret_is_named(name) &&
                 (in_query || (!str_equal(name, "key") && !str_equal(name, "token")));
    free(name);
    return named;
}

/* The value that starts at `start`. It ends with the quote that it or its whole word is in. */
static Piece value_at(const char *text, const char *start) {
    const char *word = start, *quoted = start + (*start == '\\');
    while (word > text && start - word < LONGEST_NAME && !strchr(" \t\n'\"", word[-1]))
        word--;
    if (*quoted == '"' || *quoted == '\'')
        return (Piece){quoted + 1, strcspn(quoted + 1, *quoted == '"' ? "\"\\\n" : "'\n")};
    if (word > text && (word[-1] == '\'' || word[-1] == '"'))
        return (Piece){start, strcspn(start, word[-1] == '"' ? "\"\n" : "'\n")};
    return (Piece){start, strcspn(start, " \t\r\n'\"&")};
}

/* Of scheme://user:password@host. A long user name that stands alone is a token. */
static Piece password_in_url(const char *authority) {
    const char *end = memrchr(authority, '@', strcspn(authority, " \t\r\n/'\""));
    const char *colon = end ? memchr(authority, ':', (size_t)(end - authority)) : NULL;
    if (colon)
        return (Piece){colon + 1, (size_t)(end - colon - 1)};
    return (Piece){authority,
                   end && end - authority >= SHORTEST_TOKEN ? (size_t)(end - authority) : 0};
}

static bool follows_option(const char *text, const char *space) {
    char *name = NULL;
    name_before(text, space, &name);
    bool follows = secret_follows(name) && space[1] != '-';
    free(name);
    return follows;
}

/* The first secret that is named at or after `from`. Its length is 0 if there is none. */
static Piece next_secret(const char *text, const char *from) {
    bool has_options = strstr(from, "--");
    for (const char *at = from; (at = strpbrk(at, has_options ? "=: " : "=:")); at++) {
        Piece found = {at, 0};
        if (str_starts(at, "://"))
            found = password_in_url(at + 3);
        else if ((*at == '=' && at[1] != '=' && names_secret(text, at)) ||
                 (*at == ' ' && follows_option(text, at)))
            found = value_at(text, at + 1);
        if (!is_switch(found))
            return found;
    }
    return (Piece){from, 0};
}

static void add_value(Secrets *secrets, Piece value) {
    char *copy = str_slice(value.start, value.length);
    /* SSH_AUTH_SOCK only says where a secret is, and SORT_KEY=accessor names a category. Neither a
     * path nor a plain word is masked where it stands alone. */
    bool is_path = *copy == '/' && access(copy, F_OK) == 0;
    bool is_plain =
        value.length < SHORTEST_TOKEN && !copy[strspn(copy, "abcdefghijklmnopqrstuvwxyz_")];
    if (value.length >= SHORTEST_SOUGHT && !is_path && !is_plain)
        strlist_add_once(&secrets->values, copy);
    free(copy);
}

static void add_word(Secrets *secrets, const char *word) {
    const char *equals = strchr(word, '=');
    /* One word holds one value, whatever spaces are in it. */
    if (equals && !memchr(word, ' ', (size_t)(equals - word)) && names_secret(word, equals))
        add_value(secrets, (Piece){equals + 1, strlen(equals + 1)});
    for (Piece found = {word, 0}; (found = next_secret(word, found.start + found.length)).length;)
        add_value(secrets, found);
}

Secrets secrets_of_environment(void) {
    Secrets secrets = {0};
    for (char **variable = environ; *variable; variable++)
        add_word(&secrets, *variable);
    return secrets;
}

void secrets_add_words(Secrets *secrets, const StrList *words) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        add_word(secrets, word);
        if (i && *word != '-' && secret_follows(words->items[i - 1]))
            add_value(secrets, (Piece){word, strlen(word)});
    }
}

void secrets_add_all(Secrets *secrets, const Secrets *more) {
    vec_each (value, &more->values)
        strlist_add_once(&secrets->values, *value);
}

void secrets_free(Secrets *secrets) {
    strlist_free(&secrets->values);
}

char *secrets_remove(const Secrets *secrets, const char *text) {
    char *known = str_dup(text);
    vec_each (value, &secrets->values)
        if (strstr(known, *value))
            str_set(&known, str_replace(known, *value, SECRET_MASK));
    Text out = {0};
    const char *rest = known;
    for (Piece found; (found = next_secret(known, rest)).length;) {
        text_add_bytes(&out, rest, (size_t)(found.start - rest));
        text_add(&out, SECRET_MASK);
        rest = found.start + found.length;
    }
    text_add(&out, rest);
    free(known);
    return text_take(&out);
}

/* A known value is longer than the mask, so the bytes only move towards the start. */
static size_t mask_value(char *bytes, size_t length, const char *value) {
    char *rest = bytes, *end = bytes + length, *out = bytes;
    for (char *found; (found = memmem(rest, (size_t)(end - rest), value, strlen(value)));) {
        memmove(out, rest, (size_t)(found - rest));
        out = mempcpy(out + (found - rest), SECRET_MASK, strlen(SECRET_MASK));
        rest = found + strlen(value);
    }
    if (out != rest)
        memmove(out, rest, (size_t)(end - rest));
    return length - (size_t)(rest - out);
}

size_t secrets_mask_bytes(const Secrets *secrets, char *bytes, size_t length) {
    vec_each (value, &secrets->values)
        length = length ? mask_value(bytes, length, *value) : 0;
    return length;
}

bool secrets_remove_from_file(const Secrets *secrets, const char *path, Error *error) {
    Text bytes = {0};
    bool read = !secrets->values.count || file_read(path, SIZE_MAX, &bytes, error);
    size_t length = secrets_mask_bytes(secrets, bytes.bytes, bytes.length);
    bool removed =
        read && (length == bytes.length || file_replace(path, bytes.bytes, length, error));
    text_free(&bytes);
    return removed;
}

char *without_secrets(const char *text) {
    Secrets secrets = secrets_of_environment();
    char *shareable = secrets_remove(&secrets, text);
    secrets_free(&secrets);
    return shareable;
}
