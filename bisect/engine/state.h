/* The state folder: what is in it, who may use it, and how it is kept small. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct {
    char *folder, *journal, *scratch;
    char *logs; /* of this run */
    int lock;
} State;

/* Makes and locks it, ends what a killed run left running, and drops old logs. Refuses a folder
 * that is over `limit` bytes, or that holds the user's files under names that we use. */
bool state_open(State *state, const char *folder, uint64_t limit, Error *error);
/* Fails if what ctsbisect keeps there has grown past `limit` bytes. 0 is no limit. */
bool state_check_size(const State *state, uint64_t limit, Error *error);
void state_close(State *state);
/* Removes all that ctsbisect made there, and nothing else. */
bool state_clean(const char *folder, uint64_t *freed, Error *error);
