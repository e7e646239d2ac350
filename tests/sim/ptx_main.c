/* Reads a PTX module, and prints all of it again as a reduction would. */
#include <stdio.h>

#include "base/file.h"
#include "bisect/narrow/ptx/subset.h"

int main(int count, char **words) {
    Error error = {0};
    Text text = {0};
    PtxModule *module = count == 2 && file_read(words[1], MEGABYTES(1024), &text, &error)
                            ? ptx_read(text_view(&text), &error)
                            : NULL;
    text_free(&text);
    if (!module) {
        fprintf(stderr, "%s\n", error.status ? error.message : "usage: ptx_main FILE");
        return EXIT_BAD_INPUT;
    }
    Bitset *chosen = ptx_definitions(module), *statements = ptx_statements(module);
    bitset_unite(chosen, statements);
    Bitset *closure = ptx_closure(module, chosen);
    char *written = ptx_write(module, closure, true);
    fputs(written, stdout);
    free(written);
    free(closure);
    free(statements);
    free(chosen);
    ptx_free(module);
    return 0;
}
