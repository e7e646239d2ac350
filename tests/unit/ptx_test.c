/* The PTX reader, its call graph and its subsets. */
#include "base/file.h"
#include "base/str.h"
#include "bisect/narrow/ptx/call_graph.h"
#include "bisect/narrow/ptx/subset.h"
#include "tests/unit/check.h"

#define HEADER ".version 7.8\n.target sm_75\n.address_size 64\n"

static int read_sample(void **state) {
    char *text = file_contents("tests/formats/sample.ptx", MEGABYTES(1));
    *state = text ? ptx_read(text, &(Error){0}) : NULL;
    free(text);
    return !*state;
}

static int free_sample(void **state) {
    ptx_free(*state);
    return 0;
}

static void assert_callers(const PtxModule *module, Bitset *targets, const char *kernels,
                           const char *chain) {
    PtxCallers callers = ptx_callers(module, targets);
    char *found_kernels = strlist_join(&callers.kernels, " "),
         *found_chain = strlist_join(&callers.chain, " ");
    assert_string_equal(found_kernels, kernels);
    assert_string_equal(found_chain, chain);
    free(found_chain);
    free(found_kernels);
    ptx_callers_free(&callers);
    free(targets);
}

static void a_chain_passes_through_a_table_but_no_opcode_or_local_name(void **state) {
    assert_callers(*state, ptx_items_named(*state, "lost"), "indirect", "indirect table add lost");
    assert_callers(*state, ptx_items_named(*state, "unused"), "", "");
    assert_callers(*state, ptx_items_named(*state, "innocent"), "innocent", "innocent");
}

/* Chooses the kernel, and the statements that hold any of the words. */
static void assert_subset(const PtxModule *module, const char *kernel, const char *words,
                          const char *expected) {
    Bitset *chosen = ptx_items_named(module, kernel), *statements = ptx_statements(module);
    StrList sought = {0};
    strlist_add_split(&sought, words, " ");
    bitset_each (index, statements) {
        const PtxItem *item = &module->items.items[index];
        vec_each (word, &sought)
            if (memmem(item->start, (size_t)(item->end - item->start), *word, strlen(*word)))
                bitset_add(chosen, index);
    }
    Bitset *closure = ptx_closure(module, chosen);
    char *text = ptx_write(module, closure, false);
    assert_string_equal(text, expected);
    free(text);
    free(closure);
    strlist_free(&sought);
    free(statements);
    free(chosen);
}

static void a_statement_brings_what_it_needs_and_no_more(void **state) {
    assert_subset(*state, "indirect", "second+8 bra",
                  HEADER ".visible .entry indirect(.param .align 8 .b8 second[16])\n{\n"
                         "    .reg .b64 %rd<3>;\n    .reg .pred %p;\n"
                         "    ld.param.u64 %rd2, [second+8];\n    @!%p bra $L__end;\n"
                         "$L__end:\n}\n");
    assert_subset(*state, "table", "{add} call.uni",
                  HEADER ".extern .func (.param .b32 result) lost (.param .b32 x);\n"
                         ".func add();\n.global .align 8 .u64 table[1] = {add};\n"
                         ".func add()\n{\n    {\n        .param .b32 in;\n"
                         "        .param .b32 out;\n        call.uni (out), lost, (in);\n"
                         "    }\n}\n");
    assert_subset(*state, "innocent", "nounroll mov.b32",
                  HEADER ".visible .entry innocent() .pragma \"nounroll\";\n{\n"
                         "    .reg .b16 low, high;\n    {\n        .reg .b32 table;\n"
                         "        mov.b32 {low, high}, table;\n    }\n}\n");
}

static void malformed_text_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"int main() {}", "line 1 of the PTX: .version is missing"},
        {HEADER ".entry k()\n{\nret;\n", "line 5 of the PTX: this block is not closed"},
        {HEADER ".global .b8 x[2] =\n{1, 2;", "line 4 of the PTX: this statement does not end"},
        {HEADER "}", "line 4 of the PTX: a directive should start here"},
    };
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        Error error = {0};
        assert_null(ptx_read(CASES[index][0], &error));
        assert_string_equal(error.message, CASES[index][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_passes_through_a_table_but_no_opcode_or_local_name),
        cmocka_unit_test(a_statement_brings_what_it_needs_and_no_more),
        cmocka_unit_test(malformed_text_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, read_sample, free_sample);
}
