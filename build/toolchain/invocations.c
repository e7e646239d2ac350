/* Finds the compilers and linkers in the commands of a build. CMake's cache cannot tell: a suite
 * may change its compiler from one folder to the next, as the SYCL-CTS does. */
#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "build/process/environment.h"
#include "build/toolchain/inventory.h"

/* More sets of flags than this for one program in one role are taken to bring no new tools. */
enum { MOST_VARIANTS = 12 };

/* Each is a list of globs. */
static const char PASS_THROUGH[] = "ccache sccache distcc icecc buildcache env cmake ctest nice "
                                   "ionice time timeout taskset prlimit";
static const char TAKES_ARGUMENT[] =
    "-o -x -X* -M[TFQ] -[DUILB] -isystem -iquote -idirafter -include -imacros -target -mllvm "
    "-ccbin --compiler-bindir -gencode -arch -rpath --config --sysroot";
static const char LEFT_OUT[] = "-[DUI]* -W* -isystem* -iquote* -idirafter* -include* -imacros*";
static const char CHOOSES_TOOLS[] =
    "-fsycl* -fno-sycl -fuse-ld* -flto* -f*plugin* -fopenmp* -f*offload* -f*-rdc -fsanitize=* "
    "-f*integrated-* -fpreview* -[BlL]* -m32 -stdlib* -static* -specs* --cuda* --rocm* --hip* "
    "--gcc* --target* --sysroot* --config* --ld-path* --ptxas* --offload* --acpp* -rdc* -dlink";

typedef struct {
    const NinjaGraph *graph;
    const ToolchainQuery *query;
    Invocations *invocations;
    Map commands, variants;
    Error *error;
} Search;

static char *find_program(const Search *search, const char *word) {
    if (!strchr(word, '/'))
        return path_find_program(word, environment_get(search->query->env, "PATH"));
    char *path = path_join(search->query->build, word);
    if (!path_is_program(path))
        str_set(&path, NULL);
    return path;
}

static bool may_be_program(const StrList *words, size_t index) {
    const char *word = words->items[index];
    return *word != '-' && !matches_any("*.so *.so.* *.a *.o", word) &&
           !(index && matches_any(TAKES_ARGUMENT, words->items[index - 1]));
}

/* The driver is the last program in the command; launchers may have options of their own. Adds
 * every program to `programs`, and returns the index of the word after the last. */
static size_t find_programs(const Search *search, const StrList *words, StrList *programs) {
    size_t after = 0;
    for (size_t i = 0; i < words->count; i++) {
        bool is_built = ninja_edge_making(search->graph, words->items[i]) != NO_EDGE;
        char *program =
            !is_built && may_be_program(words, i) ? find_program(search, words->items[i]) : NULL;
        if (program) {
            strlist_take(programs, program);
            after = i + 1;
        }
    }
    return after;
}

/* Leaves out what could name the suite's own files, and what chooses no tool. */
static void add_flags(const Search *search, const StrList *words, size_t first, StrList *flags) {
    for (size_t i = first; i < words->count; i++) {
        const char *word = words->items[i];
        bool pair = matches_any(TAKES_ARGUMENT, word) && i + 1 < words->count;
        bool kept = !matches_any(LEFT_OUT, word) &&
                    ninja_edge_making(search->graph, word) == NO_EDGE &&
                    !matches_any("[!-]*/*.[oa]", word);
        if (kept)
            strlist_add_words(flags, word, pair ? words->items[i + 1] : NULL, NULL);
        i += pair;
    }
}

static bool is_new_variant(Search *search, const Invocation *invocation) {
    Text key = {0};
    text_printf(&key, "%d %s %s", invocation->role, invocation->input, invocation->words.items[0]);
    vec_each (word, &invocation->words)
        if (matches_any(CHOOSES_TOOLS, *word) ||
            (word != invocation->words.items && matches_any("-B -target -ccbin -x --*", word[-1])))
            text_printf(&key, " %s", *word);
    vec_each (launcher, &invocation->launchers)
        text_printf(&key, " %s", *launcher);
    bool is_new = !map_put(&search->variants, key.bytes, search);
    text_free(&key);
    size_t variants = 0;
    vec_each (other, search->invocations)
        variants += other->role == invocation->role &&
                    str_equal(other->words.items[0], invocation->words.items[0]);
    return is_new && variants < MOST_VARIANTS;
}

static void invocation_free(Invocation *invocation) {
    strlist_free(&invocation->words);
    strlist_free(&invocation->launchers);
    free(invocation->input);
}

static bool check_not_missing(const Search *search, const StrList *words, size_t index) {
    const char *word = index < words->count ? words->items[index] : "";
    if (*word != '/' || !strlist_has(words, "-o") ||
        ninja_edge_making(search->graph, word) != NO_EDGE)
        return true;
    return fail_machine(search->error,
                        "the build in %s runs %s, which is missing or not executable; install it "
                        "again, or configure with another compiler",
                        search->query->build, word);
}

static bool add_simple_command(Search *search, const StrList *words, Role role, const char *input) {
    Invocation invocation = {.role = role, .input = str_dup(input)};
    StrList *programs = &invocation.launchers;
    size_t first_flag = find_programs(search, words, programs);
    if (!first_flag || matches_any(PASS_THROUGH, path_name(programs->items[programs->count - 1]))) {
        invocation_free(&invocation);
        return check_not_missing(search, words, first_flag);
    }
    strlist_take(&invocation.words, programs->items[--programs->count]);
    programs->items[programs->count] = NULL;
    add_flags(search, words, first_flag, &invocation.words);
    if (is_new_variant(search, &invocation))
        vec_push(search->invocations, invocation);
    else
        invocation_free(&invocation);
    return true;
}

static bool add_command(Search *search, const char *command, Role role, const char *input) {
    StrList words = {0}, simple = {0};
    strlist_add_shell_words(&words, command);
    strlist_add(&words, "&&");
    bool sound = true;
    vec_each (word, &words) {
        if (!str_equal(*word, "&&") && !str_equal(*word, ";")) {
            strlist_add(&simple, *word);
            continue;
        }
        sound = sound && add_simple_command(search, &simple, role, input);
        strlist_free(&simple);
    }
    strlist_free(&words);
    return sound;
}

static char *scratch_input(const NinjaGraph *graph, size_t edge, Role role) {
    const char *source = ninja_edge_source(graph, edge);
    const char *extension = source ? strrchr(path_name(source), '.') : NULL;
    return str_format("empty%s", role == ROLE_LINK ? ".o" : extension ? extension : ".c");
}

static bool add_edge(Search *search, size_t edge, Role role) {
    StrList inputs = {0};
    strlist_take(&inputs, scratch_input(search->graph, edge, role));
    NinjaCommand command = ninja_relink_command(search->graph, edge, &inputs, "result");
    if (command.response)
        str_set(&command.text, str_replace(command.text, "@result.rsp", command.response));
    bool sound = map_put(&search->commands, command.text, search) ||
                 add_command(search, command.text, role, inputs.items[0]);
    ninja_command_free(&command);
    strlist_free(&inputs);
    return sound;
}

bool invocations_find(const NinjaGraph *graph, const ToolchainQuery *query,
                      Invocations *invocations, Error *error) {
    Search search = {graph, query, invocations, .error = error};
    bool sound = true;
    for (size_t edge = 0, last = NO_EDGE; sound && edge < ninja_edge_count(graph); edge++) {
        EdgeKind kind = ninja_edge_kind(graph, edge);
        if ((kind != EDGE_COMPILE && kind != EDGE_LINK) ||
            (last != NO_EDGE && ninja_edges_alike(graph, last, edge)))
            continue;
        sound = add_edge(&search, edge, kind == EDGE_LINK ? ROLE_LINK : ROLE_COMPILE);
        last = edge;
    }
    map_free(&search.commands, NULL);
    map_free(&search.variants, NULL);
    return sound;
}

void invocations_free(Invocations *invocations) {
    vec_each (invocation, invocations)
        invocation_free(invocation);
    vec_free(invocations);
}
