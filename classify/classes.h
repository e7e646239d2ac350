/* The classes of failure, and what follows from each. */
#pragma once

#include "base/stage.h"
#include "base/strlist.h"

typedef struct {
    const char *name;
    Stage stage; /* where it happens unless the log shows otherwise; STAGE_UNKNOWN for anywhere */
    bool blames_machine;
    bool names_case; /* the test case is part of the signature */
    const char *advice;
} Class;

/* NULL for no such class. */
const Class *class_find(const char *name);
StrList class_names(void);
