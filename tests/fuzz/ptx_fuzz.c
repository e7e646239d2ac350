/* Any text as PTX: it is refused with a message, or it can be searched and cut down. */
#include <stdint.h>

#include "base/str.h"
#include "bisect/narrow/ptx/call_graph.h"
#include "bisect/narrow/ptx/subset.h"
#include "tests/fuzz/scratch.h"

static void write_subset(const PtxModule *module, size_t stride) {
    Bitset *chosen = ptx_definitions(module), *statements = ptx_statements(module);
    bitset_unite(chosen, statements);
    for (size_t index = stride; stride && index < chosen->size; index += stride)
        bitset_remove(chosen, index);
    Bitset *closure = ptx_closure(module, chosen);
    char *text = ptx_write(module, closure, stride % 2 == 0);
    ptx_free(ptx_read(text, &(Error){0}));
    free(text);
    free(closure);
    free(statements);
    free(chosen);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = str_slice((const char *)data, size);
    Error error = {0};
    PtxModule *module = ptx_read(text, &error);
    if (!module && error.status != EXIT_BAD_INPUT)
        abort();
    for (size_t stride = 0; module && stride < 4; stride++) {
        write_subset(module, stride);
        Bitset *targets = stride ? ptx_definitions(module) : ptx_items_named(module, "lost");
        PtxCallers callers = ptx_callers(module, targets);
        if (!callers.kernels.count != !callers.chain.count)
            abort();
        ptx_callers_free(&callers);
        free(targets);
    }
    ptx_free(module);
    free(text);
    return 0;
}
