#include "bisect/regression/clues.h"

#include <ctype.h>

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"

enum { SHORTEST_NAME = 3, TOPIC_LETTERS = 14, MOST_WORDS = 12, MOST_PLACES = 6 };
enum { SHORTEST_CODE = 10, SHORTEST_PART = 5 };
static const double STRONGEST = 10, STRONG = 4, FAIR = 2, WEAK = 0.7;
static const char IDENTIFIER[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* How logs spell a target, and how LLVM's folders and subjects do. */
static const struct {
    const char *in_log, *topic;
} TARGETS[] = {{"nvptx", "NVPTX"},   {"ptxas", "NVPTX"},     {"nvlink", "NVPTX"},
               {"amdgcn", "AMDGPU"}, {"spir64", "SPIRV"},    {"spirv", "SPIRV"},
               {"riscv", "RISCV"},   {"aarch64", "AArch64"}, {"wasm", "WebAssembly"}};

char *clue_key(ClueKind kind, const char *text) {
    Text key = {0};
    text_add_char(&key, (char)('0' + kind));
    size_t length = strlen(text);
    if (kind != CLUE_TOPIC)
        text_add(&key, text);
    else if (str_ends(text, "Pass"))
        length -= strlen("Pass");
    else
        length -= str_ends(text, "s") || str_ends(text, "S");
    for (size_t at = 0; kind == CLUE_TOPIC && at < length && key.length <= TOPIC_LETTERS; at++)
        if (isalnum((unsigned char)text[at]))
            text_add_char(&key, (char)tolower((unsigned char)text[at]));
    return text_take(&key);
}

static void add(Clues *clues, ClueKind kind, const char *text, double odds, const char *role) {
    if (!text || strlen(text) < SHORTEST_NAME)
        return;
    vec_each (clue, clues)
        if (clue->kind == kind && str_equal(clue->text, text))
            return;
    vec_push(clues, (Clue){kind, str_dup(text), odds, .role = role});
}

/* Whether it is a programmer's name rather than a word of English or a number. */
static bool is_coined(const char *word) {
    bool coined = false;
    for (const char *at = word + 1; *word && *at; at++)
        coined |= *at == '_' || isupper((unsigned char)*at);
    return coined && !isdigit((unsigned char)*word);
}

static StrList identifiers_of(const char *text) {
    StrList words = {0};
    for (const char *at = text; *(at += strcspn(at, IDENTIFIER)); at += strspn(at, IDENTIFIER))
        strlist_take(&words, str_slice(at, strspn(at, IDENTIFIER)));
    return words;
}

/* Of a C++ name, the function and its class count, and its arguments do not. */
static void add_function(Clues *clues, const char *qualified, double odds, const char *role) {
    Text outer = {0};
    size_t depth = 0;
    for (const char *at = str_or(qualified, ""); *at; at++) {
        depth += *at == '<' || *at == '(' || *at == '[';
        text_add_char(&outer, (char)(depth ? ' ' : *at));
        depth -= depth && (*at == '>' || *at == ')' || *at == ']');
    }
    StrList parts = identifiers_of(text_view(&outer));
    const char *name = parts.count ? parts.items[parts.count - 1] : "",
               *owner = parts.count > 1 ? parts.items[parts.count - 2] : "";
    add(clues, CLUE_NAME, name, is_coined(name) ? odds : odds / 3, role);
    /* A plain word may be a namespace, but within another it is often a class, as in SYCL. */
    bool is_class = isupper((unsigned char)*owner) || is_coined(owner);
    if (is_class || parts.count > 2)
        add(clues, CLUE_TOPIC, owner, odds / (is_class ? 2 : 4), "a class that the failure names");
    strlist_free(&parts);
    text_free(&outer);
}

/* A place is a path, perhaps with a line and a column. A class's header and source share a name,
 * and related files share a folder, so those count on their own. */
static void add_place(Clues *clues, const char *place, double odds, const char *role) {
    char *path = str_slice(place, strcspn(place, ":"));
    if (*path)
        path_normalise(path);
    const char *name = path_name(path);
    char *stem = str_slice(name, strcspn(name, ".")), *folder = path_folder(path);
    add(clues, CLUE_FILE, path, odds, role);
    add(clues, CLUE_TOPIC, stem, odds / 4, "the name of a file that the failure names");
    add(clues, CLUE_TOPIC, path_name(folder), odds / 8,
        "the folder of a file that the failure names");
    free(folder);
    free(stem);
    free(path);
}

static void add_line(Clues *clues, const char *place) {
    const char *colon = strchr(place, ':');
    long number = colon ? strtol(colon + 1, NULL, 10) : 0;
    if (number <= 0)
        return;
    char *path = str_slice(place, (size_t)(colon - place));
    path_normalise(path);
    char *line = str_format("%s:%ld", path, number);
    add(clues, CLUE_LINE, line, STRONGEST, "where it failed");
    free(line);
    free(path);
}

/* A file with a line number, or a path with an extension. */
static bool is_place(const char *word) {
    const char *colon = strchr(word, ':'), *dot = strchr(path_name(word), '.');
    if (!dot || !isalpha((unsigned char)dot[1]))
        return false;
    return colon ? dot < colon && isdigit((unsigned char)colon[1])
                 : strchr(word, '/') && *word != '-';
}

/* With the slashes of Windows turned, and without its drive letters. */
static char *with_forward_slashes(const char *text) {
    Text turned = {0};
    for (const char *at = str_or(text, ""); *at; at++) {
        if (isupper((unsigned char)*at) && str_starts(at + 1, ":\\"))
            at += strlen("C:");
        text_add_char(&turned, (char)(*at == '\\' ? '/' : *at));
    }
    return text_take(&turned);
}

/* A file and the "line 12" that follows it become one word, as a compiler would write them. */
static StrList words_of_log(const char *text) {
    StrList pieces = {0}, words = {0};
    char *turned = with_forward_slashes(text);
    strlist_add_split(&pieces, turned, " \t\n()'\"`,");
    for (size_t i = 0; i < pieces.count; i++) {
        bool has_line = i + 2 < pieces.count && str_equal(pieces.items[i + 1], "line") &&
                        isdigit((unsigned char)*pieces.items[i + 2]);
        strlist_take(&words, has_line ? str_format("%s:%s", pieces.items[i], pieces.items[i + 2])
                                      : str_dup(pieces.items[i]));
    }
    free(turned);
    strlist_free(&pieces);
    return words;
}

/* A project's own assertion macro has no rule that gives its place, so the message is read. */
static char *place_of_failure(const Finding *finding) {
    const char *found = finding->location;
    StrList words = words_of_log(finding->message);
    vec_each_pointer (word, &words)
        if (!found && strchr(word, ':') && is_place(word))
            found = word;
    char *place = with_forward_slashes(found);
    strlist_free(&words);
    return place;
}

/* Notes, includes and frames give further places. */
static void add_places_in(Clues *clues, const char *text) {
    StrList words = words_of_log(text);
    size_t added = 0;
    vec_each_pointer (word, &words)
        if (is_place(word) && added++ < MOST_PLACES)
            add_place(clues, word, WEAK, "which the log names");
    strlist_free(&words);
}

static void add_names_in(Clues *clues, const char *text, ClueKind kind, const char *role) {
    StrList pieces = {0};
    strlist_add_split(&pieces, str_or(text, ""), " ");
    size_t most = clues->count + MOST_WORDS;
    vec_each_pointer (piece, &pieces) {
        StrList words = identifiers_of(strchr(piece, '/') || is_place(piece) ? "" : piece);
        bool quoted = strchr("'`\"", *piece) || str_starts(piece, "\u2018");
        vec_each_pointer (word, &words)
            if (clues->count < most && (is_coined(word) || quoted))
                add(clues, kind, word, is_coined(word) ? WEAK * 2 : WEAK / 2, role);
        strlist_free(&words);
    }
    strlist_free(&pieces);
}

/* The line of source that a compiler echoed below its message, without the gutter; or NULL. */
static char *echoed_source(const Finding *finding) {
    const char *message =
        finding->location ? strstr(str_or(finding->excerpt, ""), finding->location) : NULL;
    const char *source = message ? strchr(message, '\n') : NULL;
    const char *marks = source ? strchr(source + 1, '\n') : NULL;
    if (!marks || marks[1 + strspn(marks + 1, " |~")] != '^')
        return NULL;
    const char *gutter = source + 1 + strspn(source + 1, " 0123456789");
    source = *gutter == '|' ? gutter + 1 : source + 1;
    return str_slice(source, (size_t)(marks - source));
}

/* The condition of a failed assertion up to its text, or NULL. */
static char *asserted_condition(const Finding *finding) {
    static const char LEAD[] = ": assertion ";
    const char *start = strstr(str_or(finding->cause, str_or(finding->signature, "")), LEAD);
    if (!start)
        return NULL;
    char *condition = str_slice(start + strlen(LEAD), strcspn(start + strlen(LEAD), "\""));
    char *place = strstr(condition, " in ");
    if (place)
        *place = '\0';
    return condition;
}

/* A new line, a new assertion above all, is often what fails. */
static void add_code(Clues *clues, const Finding *finding) {
    char *code = echoed_source(finding);
    if (!code)
        code = asserted_condition(finding);
    const char *bare = code ? str_trim(code) : "";
    if (strlen(bare) >= SHORTEST_CODE)
        add(clues, CLUE_CODE, bare, STRONGEST, "the code that failed");
    free(code);
}

/* A generated name is in no diff, but its words may be in a subject: "tensor" of OP_TENSOR_LOAD. */
static void add_words_of_names(Clues *clues) {
    StrList words = {0};
    vec_each (clue, clues)
        if (clue->kind == CLUE_NAME && strchr(clue->text, '_'))
            strlist_add_split(&words, clue->text, "_");
    vec_each_pointer (word, &words)
        if (strlen(word) >= SHORTEST_PART)
            add(clues, CLUE_TOPIC, word, WEAK / (double)words.count,
                "a word of a name in the message");
    strlist_free(&words);
}

/* A link or a configuration fails as often for a change to the build as for one to a source. */
static void add_build_files(Clues *clues, const Finding *finding) {
    static const char *const STEMS[] = {"CMakeLists", "Makefile", "meson"};
    const char *class = str_or(finding->class, "");
    if (str_starts(class, "link-") || finding->stage == STAGE_CONFIGURE)
        for (size_t i = 0; i < COUNT_OF(STEMS); i++)
            add(clues, CLUE_TOPIC, STEMS[i], WEAK, "which says how to build");
}

static void add_targets(Clues *clues, const Finding *finding) {
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++)
        if (strcasestr(str_or(finding->excerpt, ""), TARGETS[i].in_log))
            add(clues, CLUE_TOPIC, TARGETS[i].topic, WEAK, "the target");
    vec_each_pointer (category, &finding->categories)
        add(clues, CLUE_TOPIC, category, WEAK / (double)finding->categories.count,
            "the failing category");
}

/* A clue counts once, so the strongest come first. */
Clues clues_of(const Finding *finding) {
    Clues clues = {0};
    add_function(&clues, finding->function, STRONG, "the function that failed");
    add_function(&clues, finding->demangled, STRONG, "the symbol");
    add(&clues, CLUE_NAME, finding->symbol, STRONG, "the symbol");
    add(&clues, CLUE_TOPIC, finding->pass, STRONG, "the pass");
    char *location = place_of_failure(finding);
    add_line(&clues, location);
    add_place(&clues, location, FAIR, "the file in which it failed");
    free(location);
    add_code(&clues, finding);
    for (size_t depth = 0; depth < finding->frames.count; depth++)
        add_function(&clues, finding->frames.items[depth], STRONG / (double)(depth + 2),
                     "a frame of the crash");
    for (size_t i = 0; i < finding->sources.count && i < MOST_PLACES; i++)
        add_place(&clues, finding->sources.items[i], FAIR / (double)finding->sources.count,
                  "the failing source");
    for (size_t i = 0; i < finding->cases.count && i < MOST_PLACES; i++)
        add(&clues, CLUE_NAME, finding->cases.items[i], FAIR / (double)finding->cases.count,
            "the failing case");
    add_names_in(&clues, finding->message, CLUE_NAME, "a name in the message");
    add_names_in(&clues, finding->pass, CLUE_TOPIC, "a word of the pass");
    add_places_in(&clues, finding->excerpt);
    add_targets(&clues, finding);
    add_words_of_names(&clues);
    add_build_files(&clues, finding);
    return clues;
}

void clues_free(Clues *clues) {
    vec_each (clue, clues)
        free(clue->text);
    vec_free(clues);
}
