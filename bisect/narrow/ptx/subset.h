/* Smaller modules, made from some of a module's items. A set of items is a Bitset over them. */
#pragma once

#include "bisect/narrow/ptx/module.h"

/* The items that a reduction may choose: those at the top level, or those inside them. The rest,
 * such as braces and labels, come and go with these. */
Bitset *ptx_definitions(const PtxModule *module) NEVER_NULL;
Bitset *ptx_statements(const PtxModule *module) NEVER_NULL;

/* The chosen top-level items, with their chosen statements, and with all that those need in turn.
 * A function that is needed gets only its chosen statements, too. */
Bitset *ptx_closure(const PtxModule *module, const Bitset *chosen) NEVER_NULL;

/* The text of a closure, one statement a line and without comments. Debug information refers to
 * labels all over the module, so it is kept or dropped as a whole. */
char *ptx_write(const PtxModule *module, const Bitset *closure, bool with_debug) NEVER_NULL;
