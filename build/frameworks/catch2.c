/* Catch2 3. After a hang or a crash its console names the wrong case, so outcomes come from its XML
 * reporter, which catch2_xml.c reads. This file is about its command line. */
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"
#include "build/frameworks/catch2_xml.h"

enum { NOTHING_MATCHED = 2, ALL_SKIPPED = 4, LINE_BYTES = 1 << 13 };

static bool recognises(const char *program) {
    return file_mentions(program, "--allow-running-no-tests") ||
           file_mentions(program, "libCatch2.so.3") || file_mentions(program, "libCatch2d.so.3");
}

/* `names` has a space on either side of each option. A value may follow "=", ":" or a space. */
static bool is_one_of(const char *word, const char *names) {
    char *name = str_format(" %.*s ", (int)strcspn(word, "=: "), word);
    bool found = *word == '-' && strstr(names, name);
    free(name);
    return found;
}

/* How many words the argument at `word` takes up. An option that a suite has added, such as the
 * SYCL-CTS's --device, is taken to have a value. */
static size_t argument_length(char *const *word) {
    static const char SWITCHES[] = " -s --success -b --break -e --nothrow -i --invisibles -a "
                                   "--abort -# --filenames-as-tags --skip-benchmarks "
                                   "--benchmark-no-analysis --allow-running-no-tests ";
    bool has_value = **word == '-' && !strpbrk(*word, "=: ") && !is_one_of(*word, SWITCHES) &&
                     word[1] && *word[1] != '-';
    return has_value ? 2 : 1;
}

/* The value of the last of these options, or NULL. */
static const char *option_value(const TestCommand *command, const char *names) {
    const char *value = NULL;
    for (char *const *word = command->words.items + command->first_argument; *word;
         word += argument_length(word))
        if (is_one_of(*word, names))
            value = argument_length(word) == 2 ? word[1] : str_or(strpbrk(*word, "=: "), " ") + 1;
    return value;
}

/* With `filters`, the test specs go as well as these options. */
static void remove_arguments(TestCommand *command, const char *names, bool filters) {
    for (size_t i = command->first_argument; i < command->words.count;) {
        char *const *word = &command->words.items[i];
        if (is_one_of(*word, names) || (filters && **word != '-'))
            test_command_remove(command, i, argument_length(word));
        else
            i += argument_length(word);
    }
}

static void remove_filters(TestCommand *command) {
    remove_arguments(command, " -f --input-file --shard-count --shard-index ", true);
}

/* The user's report of the whole run must not be replaced by one of a part. */
static void remove_reporters(TestCommand *command) {
    remove_arguments(command, " -r --reporter -o --out ", false);
}

/* Versions from 3.9 on shuffle unless they are told not to. A shuffle sorts by a hash of the seed
 * and the name, so with one seed any selection keeps its order. */
static void fix_order(TestCommand *command) {
    const char *order = option_value(command, " --order ");
    const char *seed = option_value(command, " --rng-seed ");
    bool seeded = seed && *seed && !seed[strspn(seed, "0123456789")];
    if (!order && !seed) {
        strlist_add_words(&command->words, "--order", "decl", NULL);
    } else if (!seeded && (!order || *order == 'r')) {
        remove_arguments(command, " --rng-seed ", false);
        strlist_add_words(&command->words, "--rng-seed", FIXED_SEED, NULL);
    }
}

static void add_report(TestCommand *command, const char *report) {
    if (!option_value(command, " -r --reporter "))
        strlist_add_words(&command->words, "--reporter", "console", NULL);
    strlist_add(&command->words, "--reporter");
    strlist_take(&command->words, str_format("xml::out=%s", report));
}

/* Frees `command`. */
static void list_into(const Query *query, TestCommand command, CaseListing *listing) {
    char *file = job_scratch_file(query->task);
    remove_reporters(&command);
    strlist_add_words(&command.words, "--list-tests", "--reporter", NULL);
    strlist_take(&command.words, str_format("xml::out=%s", file));
    free(query_output(query, &command));
    char *xml = file_contents(file, MEGABYTES(1024));
    catch2_read_listing(str_or(xml, ""), listing);
    unlink(file);
    free(xml);
    free(file);
    test_command_free(&command);
}

static void list_others(const Query *query, const TestCommand *command, CaseListing *listing) {
    TestCommand everything = test_command_copy(command);
    remove_filters(&everything);
    strlist_add(&everything.words, "*"); /* hidden cases too */
    CaseListing all = {0};
    list_into(query, everything, &all);
    Map chosen = {0};
    vec_each (name, &listing->cases)
        map_put(&chosen, *name, *name);
    vec_each (name, &all.cases)
        if (!map_get(&chosen, *name))
            strlist_add(&listing->others, *name);
    map_free(&chosen, NULL);
    case_listing_free(&all);
}

static void list(const Query *query, const TestCommand *command, CaseListing *listing) {
    list_into(query, test_command_copy(command), listing);
    if (listing->cases.count > MOST_NAMED_ONE_BY_ONE)
        list_others(query, command, listing);
}

/* The first `length` bytes of the name, and a wildcard if that is not all of it. A star at either
 * end is a wildcard that cannot be escaped, but a second one beside it is literal. */
static char *pattern_for(const char *name, size_t length) {
    Text pattern = {0};
    text_add(&pattern, *name == '*' ? "\"*" : "\"");
    for (size_t i = 0; i < length; i++) {
        if (strchr("\\,\"", name[i]))
            text_add_char(&pattern, '\\');
        text_add_char(&pattern, name[i]);
    }
    text_add(&pattern, name[length] || str_ends(name, "*") ? "*\"" : "\"");
    return text_take(&pattern);
}

typedef struct {
    const char *name;
    bool chosen;
} Candidate;

typedef VEC(Candidate) Candidates;

/* Patterns ignore the case of letters. */
static int by_name(const void *left, const void *right) {
    return strcasecmp(((const Candidate *)left)->name, ((const Candidate *)right)->name);
}

static Candidates sorted_candidates(const CaseListing *listing, const StrList *cases) {
    Candidates all = {0};
    Map chosen = {0};
    vec_each (name, cases)
        map_put(&chosen, *name, *name);
    vec_each (name, &listing->cases)
        vec_push(&all, (Candidate){*name, map_get(&chosen, *name) != NULL});
    vec_each (name, &listing->others)
        vec_push(&all, (Candidate){*name, false});
    map_free(&chosen, NULL);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_name);
    return all;
}

/* The length of the shortest start of `name` that `other`, which may be NULL, does not share. */
static size_t distinct_length(const char *name, const Candidate *other) {
    size_t length = 0;
    while (other && name[length] && strncasecmp(name + length, other->name + length, 1) == 0)
        length++;
    return name[length] ? length + 1 : length;
}

/* Covers a stretch of chosen names by the shortest prefixes that neither neighbour has. */
static void cover_stretch(const Candidates *all, size_t first, size_t end, StrList *patterns) {
    const Candidate *before = first ? &all->items[first - 1] : NULL;
    const Candidate *after = end < all->count ? &all->items[end] : NULL;
    while (first < end) {
        const char *name = all->items[first++].name;
        size_t length = distinct_length(name, before), other = distinct_length(name, after);
        length = length > other ? length : other;
        while ((name[length] & 0xC0) == 0x80) /* inside a character */
            length++;
        strlist_take(patterns, pattern_for(name, length));
        while (name[length] && first < end && !strncasecmp(name, all->items[first].name, length))
            first++;
    }
}

/* Catch2 compares each pattern with each case, so a long selection is shortened by wildcards. That
 * is why the listing also has the cases outside the user's filters. */
static StrList patterns_for(const CaseListing *listing, const StrList *cases) {
    StrList patterns = {0};
    if (cases->count <= MOST_NAMED_ONE_BY_ONE) {
        vec_each (name, cases)
            strlist_take(&patterns, pattern_for(*name, strlen(*name)));
        return patterns;
    }
    Candidates all = sorted_candidates(listing, cases);
    for (size_t first = 0, end = 0; first < all.count; first = ++end) {
        while (end < all.count && all.items[end].chosen)
            end++;
        cover_stretch(&all, first, end, &patterns);
    }
    vec_free(&all);
    return patterns;
}

static bool select_cases(TestCommand *command, const CaseListing *listing, const StrList *cases,
                         const char *file, Error *error) {
    remove_filters(command);
    remove_reporters(command);
    StrList patterns = patterns_for(listing, cases);
    char *spec = strlist_join(&patterns, ","), *lines = strlist_join(&patterns, "\n");
    bool fits = strlen(spec) <= LONGEST_SELECTION,
         selected = fits || file_write(file, lines, error);
    strlist_add_words(&command->words, fits ? spec : "--input-file", fits ? NULL : file, NULL);
    free(lines);
    free(spec);
    strlist_free(&patterns);
    return selected;
}

static StrList filter(const StrList *skipped, const StrList *rest) {
    (void)rest;
    Text spec = {0};
    vec_each (name, skipped) {
        char *pattern = pattern_for(*name, strlen(*name));
        text_printf(&spec, "%s~%s", spec.length ? " " : "", pattern);
        free(pattern);
    }
    StrList words = {0};
    strlist_take(&words, text_take(&spec));
    return words;
}

/* The exit status counts failed assertions, but is also 2 when no case matched and 4 when all were
 * skipped. Only the log's last lines tell those apart. */
static bool ran_nothing(const JobResult *result, const char *log) {
    bool possible = result->end == JOB_EXITED &&
                    (result->code == NOTHING_MATCHED || result->code == ALL_SKIPPED);
    FILE *file = possible ? fopen(log, "re") : NULL;
    if (!file)
        return false;
    bool nothing = false, mistyped = false;
    for (char line[LINE_BYTES]; fgets(line, sizeof line, file);) {
        /* A filter that matches nothing is the user's slip, and must not pass for a pass. */
        mistyped |= str_starts(line, "No test cases matched");
        if (str_starts(line, "No tests ran"))
            nothing = result->code == NOTHING_MATCHED;
        else if (str_starts(line, "test cases:"))
            nothing =
                result->code == ALL_SKIPPED && strstr(line, "skipped") && !strstr(line, "failed");
    }
    fclose(file);
    return nothing && !mistyped;
}

const Framework CATCH2_FRAMEWORK = {
    .name = "catch2",
    .recognises = recognises,
    .fix_order = fix_order,
    .list = list,
    .select = select_cases,
    .filter = filter,
    .add_report = add_report,
    .read_report = catch2_read_report,
    .ran_nothing = ran_nothing,
    .report_hides_output = true,
};
