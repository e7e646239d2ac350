/* The commands that a compiler driver runs, as it lists them under -###, --dryrun or -v. */
#pragma once

#include "bisect/narrow/commands.h"
#include "bisect/narrow/narrowing.h"

typedef struct {
    Commands jobs; /* each program by its absolute path */
    StrList env;   /* what the driver sets for them */
} Listing;

/* The driver's temporary files will lie in `folder`, where the jobs must run. There are no jobs if
 * the command is not one of a driver that we can read. */
Listing listing_of_driver(Task *task, const Narrowing *narrowing, const StrList *command,
                          const char *folder);
/* The commands that llvm-foreach would run, one for each line of its lists. */
Listing listing_of_foreach(const StrList *command, const char *folder);
/* clang-linker-wrapper decides as it goes, so it has to be run, keeping its files in `folder`. The
 * listing holds only the last command that it started. */
Listing listing_of_linker_wrapper(Task *task, const Narrowing *narrowing, const StrList *command,
                                  const char *folder);
void listing_free(Listing *listing);
