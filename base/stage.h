/* The part of a build or a test run in which something happened. */
#pragma once

typedef enum {
    STAGE_UNKNOWN,
    STAGE_CONFIGURE,
    STAGE_COMPILE,
    STAGE_LINK,
    STAGE_RUN,
    STAGE_COMMAND, /* a user's command, which may build as well as run; findings call it a run */
} Stage;

/* As results spell it: configure, compile, link or run. NULL for STAGE_UNKNOWN. */
const char *stage_name(Stage stage);
/* STAGE_UNKNOWN for any other name, and for NULL. */
Stage stage_named(const char *name);

extern const char *const STAGE_NAMES[STAGE_COMMAND];
