/* The options of `narrow`. */
#pragma once

#include <stdbool.h>

typedef struct {
    char *bundle;
    bool reduce;
} NarrowSettings;
