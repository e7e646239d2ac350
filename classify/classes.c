/* The table of failure classes. */
#include "classify/classes.h"

#include "base/str.h"
#include "classify/classify.h"

static const Class CLASSES[] = {
    {"ptxas-unresolved-extern", STAGE_LINK,
     .advice = "Device code calls a function that the NVPTX libraries lack; look for the symbol in "
               "libclc or libdevice, or for a device function that no linked source defines."},
    {"ptxas-deleted-symbol", STAGE_LINK,
     .advice = "A ptxas bug that names nobody and often needs several sources together; find them "
               "with `ctsbisect categories`, and try another CUDA version."},
    {"ptxas-internal-error", STAGE_LINK,
     .advice = "ptxas itself broke; keep the PTX with -save-temps, and try a lower ptxas -O level "
               "or another CUDA version."},
    {"ptxas-resource-limit", STAGE_LINK,
     .advice = "A kernel or the whole program is over a limit of the GPU; shrink it, or split "
               "device code with -fsycl-device-code-split=per_kernel."},
    {"ptxas-error", STAGE_LINK,
     .advice = "ptxas refused its input; check that the GPU architecture and PTX version suit this "
               "CUDA toolkit, then suspect the backend."},
    {"compiler-crash", STAGE_COMPILE,
     .advice = "A bug in the tool, whatever the source says; find the commit with `ctsbisect "
               "commits`, and report it with a reduced source."},
    {"backend-error", STAGE_COMPILE,
     .advice = "The code generator met something that this target cannot do; look at the operation "
               "and function that it names."},
    {"compile-error", STAGE_COMPILE,
     .advice = "The source and the compiler or its headers disagree; mend the first error, as the "
               "rest often follow from it."},
    {"device-tool-error", STAGE_LINK,
     .advice = "An offloading tool refused the device code; rerun the driver with -v -save-temps, "
               "and check that the tools' versions belong together."},
    {"link-undefined", STAGE_LINK,
     .advice = "Nothing on the link line defines the symbol; look for a missing library or source, "
               "or a runtime of another version than its headers."},
    {"link-duplicate", STAGE_LINK,
     .advice = "Two objects define one symbol; make it inline or static, or give kernels distinct "
               "names."},
    {"link-error", STAGE_LINK,
     .advice = "The link failed on an input or a size limit; check the libraries, or link fewer "
               "objects into one program."},
    {"configure-error", STAGE_CONFIGURE,
     .advice = "The build could not be configured; check the CMake arguments, the compiler and the "
               "submodules."},
    {"build-system-error", STAGE_CONFIGURE,
     .advice = "The build files are stale or wrong; run CMake again, and check the target's name."},
    {"test-failure", STAGE_RUN, .names_case = true,
     .advice = "A check gave the wrong result, or a call was refused; run the case alone, then on "
               "another device."},
    {"test-crash", STAGE_RUN, .names_case = true,
     .advice = "The test program died or misused memory; run the case under a debugger."},
    {"device-error", STAGE_RUN, .names_case = true,
     .advice = "The device or its driver reported a fault, which can spoil every later test; "
               "trust only the first, and check the device if all tests show it."},
    {"timeout", .names_case = true,
     .advice = "It hung or is too slow; run it alone with a longer limit to tell which."},
    {"out-of-memory", .blames_machine = true,
     .advice = "The machine or device ran out of memory; run fewer jobs at once."},
    {"disk-full", .blames_machine = true,
     .advice = "Free some space in the build folder and in TMPDIR, and run again."},
    {"no-device", STAGE_RUN, .blames_machine = true,
     .advice = "No usable device was found; check the driver, sycl-ls and ONEAPI_DEVICE_SELECTOR."},
    {"infrastructure", .blames_machine = true,
     .advice = "The runner, the network or an installed tool failed, not the code; mend it and run "
               "again."},
    {"unknown", .advice = "No rule knows this failure; read the lines shown, and describe it in a "
                          "file for --rules."},
};

const Class *class_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        if (str_equal(CLASSES[i].name, name))
            return &CLASSES[i];
    return NULL;
}

StrList class_names(void) {
    StrList names = {0};
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        strlist_add(&names, CLASSES[i].name);
    return names;
}

bool class_blames_machine(const char *name) {
    const Class *class = class_find(name);
    return class && class->blames_machine;
}

const char *class_advice(const char *name) {
    const Class *class = class_find(name);
    return class ? class->advice : NULL;
}
