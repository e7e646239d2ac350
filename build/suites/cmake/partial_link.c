#include "build/suites/cmake/partial_link.h"

#include "base/str.h"
#include "base/text.h"

/* With CUDA's separable compilation, one input of a link is the device link of all the others. */
static size_t device_link_at(const CmakeSuite *model, const char *input) {
    size_t edge = ninja_edge_making(model->tree.graph, input);
    return edge != NO_EDGE && strstr(ninja_edge_rule(model->tree.graph, edge), "_DEVICE_LINKER__")
               ? edge
               : NO_EDGE;
}

StrList partial_link_inputs(const CmakeSuite *model, size_t link) {
    StrList objects = ninja_edge_inputs(model->tree.graph, link);
    StrList inputs = ninja_edge_prerequisites(model->tree.graph, link);
    vec_each (object, &objects)
        if (device_link_at(model, *object) == NO_EDGE)
            strlist_add(&inputs, *object);
    strlist_free(&objects);
    return inputs;
}

static void add_link(Text *script, const CmakeSuite *model, size_t link, const StrList *objects,
                     const char *output) {
    NinjaCommand command = ninja_relink_command(model->tree.graph, link, objects, output);
    char *commands = ninja_command_script(&command);
    text_add(script, commands);
    free(commands);
    ninja_command_free(&command);
}

char *partial_link_script(const CmakeSuite *model, size_t link, const StrList *objects,
                          const char *output) {
    StrList inputs = {0}, all = ninja_edge_inputs(model->tree.graph, link);
    vec_each (object, objects)
        if (device_link_at(model, *object) == NO_EDGE)
            strlist_add(&inputs, *object);
    Text script = {0};
    vec_each (object, &all) {
        if (device_link_at(model, *object) == NO_EDGE)
            continue;
        char *linked = str_format("%s.device_link.o", output);
        add_link(&script, model, device_link_at(model, *object), &inputs, linked);
        text_add(&script, " || exit\n");
        strlist_take(&inputs, linked);
    }
    add_link(&script, model, link, &inputs, output);
    strlist_free(&all);
    strlist_free(&inputs);
    return text_take(&script);
}
