#include "base/stage.h"

#include "base/str.h"

const char *const STAGE_NAMES[] = {NULL, "configure", "compile", "link", "run"};

const char *stage_name(Stage stage) {
    return STAGE_NAMES[stage == STAGE_COMMAND ? STAGE_RUN : stage];
}

Stage stage_named(const char *name) {
    for (Stage stage = STAGE_CONFIGURE; stage <= STAGE_RUN; stage++)
        if (str_equal(name, STAGE_NAMES[stage]))
            return stage;
    return STAGE_UNKNOWN;
}
