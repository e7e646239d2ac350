/* Which objects a link needs beside those that matter to a failure, by their symbols. */
#pragma once

#include "bisect/narrow/narrowing.h"

typedef struct SymbolTable SymbolTable;

/* Reads the target's objects with nm: the shared ones, and `own`. An object that nm cannot read is
 * taken to define and use nothing. */
SymbolTable *symbols_read(Task *task, const Narrowing *narrowing, const StrList *own) NEVER_NULL;
/* The chosen of `own`, and those others that define what the program then lacks. */
StrList symbols_needed(const SymbolTable *table, const StrList *chosen);
void symbols_free(SymbolTable *table);
