#include "build/process/environment.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/str.h"

/* Each is a list of globs. The first are those by which the OpenCL-CTS, Mesa, Vulkan's loader and
 * OpenMP choose a device or a driver. */
#define DEVICE_CHOICE                                                                              \
    "CL_DEVICE_* CL_PLATFORM_* RUSTICL_* MESA_* DRI_PRIME GPU_DEVICE_ORDINAL "                     \
    "VK_ICD_FILENAMES VK_DRIVER_FILES OMP_DEFAULT_DEVICE OMP_TARGET_OFFLOAD"
static const char RECORDED[] =
    "SYCL_* ONEAPI_* CUDA_* UR_* ZE_* ZES_* ZET_* OCL_ICD_* OPENCL_VENDOR_PATH POCL_* "
    "CL_CONFIG_* IGC_* ACPP_* HIPSYCL_* HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES "
    "HSA_OVERRIDE_GFX_VERSION LD_LIBRARY_PATH LD_PRELOAD " DEVICE_CHOICE;
static const char SECRET[] =
    "*TOKEN* *SECRET* *PASSWORD* *PASSWD* *CREDENTIAL* *_KEY *_KEY_* *APIKEY* *_AUTH";
static const char FOR_BUILD[] =
    "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH COMPILER_PATH GCC_EXEC_PREFIX "
    "LD_RUN_PATH CCC_OVERRIDE_OPTIONS CUDA_PATH CUDA_HOME NVCC_* ROCM_PATH HIP_PATH "
    "HIPCC_*_FLAGS_APPEND ICXCFG ICPXCFG ACPP_TARGETS HIPSYCL_TARGETS";
static const char FOR_RUNNING[] =
    "ONEAPI_DEVICE_SELECTOR SYCL_DEVICE_* SYCL_PI_* SYCL_UR_* SYCL_RT_* SYCL_CACHE_* UR_* ZE_* "
    "ZES_* ZET_* OCL_ICD_* OPENCL_VENDOR_PATH POCL_* CL_CONFIG_* *_VISIBLE_DEVICES "
    "CUDA_LAUNCH_BLOCKING ACPP_VISIBILITY_MASK LD_LIBRARY_PATH PATH CTSBISECT_* " DEVICE_CHOICE;

static bool named_in(const char *globs, const char *variable) {
    char *name = str_slice(variable, strcspn(variable, "="));
    StrList patterns = {0};
    strlist_add_split(&patterns, globs, " ");
    bool found = false;
    vec_each (pattern, &patterns)
        found = found || fnmatch(*pattern, name, 0) == 0;
    strlist_free(&patterns);
    free(name);
    return found;
}

/* The last entry for the name that `variable` starts with, or NULL. */
static const char *last_setting(const StrList *extra, const char *variable) {
    size_t length = strcspn(variable, "=");
    for (size_t i = extra ? extra->count : 0; i--;)
        if (strcspn(extra->items[i], "=") == length && !strncmp(extra->items[i], variable, length))
            return extra->items[i];
    return NULL;
}

const char *environment_get(const StrList *extra, const char *name) {
    const char *setting = last_setting(extra, name);
    if (!setting)
        return getenv(name);
    return setting[strlen(name)] ? setting + strlen(name) + 1 : NULL;
}

typedef bool Filter(const char *variable);

static StrList gather(const StrList *extra, Filter *inherited, Filter *given) {
    StrList variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!last_setting(extra, *variable) && inherited(*variable))
            strlist_add(&variables, *variable);
    for (size_t i = 0; extra && i < extra->count; i++) {
        const char *variable = extra->items[i];
        if (last_setting(extra, variable) == variable && given(variable))
            strlist_add(&variables, variable);
    }
    strlist_sort(&variables);
    return variables;
}

static bool is_set(const char *variable) {
    return strchr(variable, '=') != NULL;
}

static bool is_recorded(const char *variable) {
    return named_in(RECORDED, variable) && !named_in(SECRET, variable);
}

static bool is_for_build(const char *variable) {
    return named_in(FOR_BUILD, variable);
}

static bool may_be_for_build(const char *variable) {
    return is_set(variable) && !named_in(FOR_RUNNING, variable);
}

StrList environment_merged(const StrList *extra) {
    return gather(extra, is_set, is_set);
}

StrList environment_recorded(const StrList *extra) {
    return gather(extra, is_recorded, is_set);
}

StrList environment_for_build(const StrList *extra) {
    return gather(extra, is_for_build, may_be_for_build);
}

static void add_export(Text *script, const char *variable) {
    static const char IDENTIFIER[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    size_t length = strspn(variable, IDENTIFIER);
    if (!length || variable[length] != '=' || strchr("0123456789", *variable))
        return; /* sh has no way to pass it on */
    text_printf(script, "export %.*s=", (int)length, variable);
    text_add_shell_word(script, variable + length + 1);
    text_add_char(script, '\n');
}

void environment_add_exports(Text *script, const StrList *extra) {
    StrList variables = environment_recorded(extra);
    vec_each (variable, &variables)
        add_export(script, *variable);
    strlist_free(&variables);
}
