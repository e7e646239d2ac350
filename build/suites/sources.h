/* Tells whether a tree of sources was edited between a kill and a resume. */
#pragma once

#include "base/digest.h"

/* Adds the identity of each file below `root`, but for hidden ones, builds, state folders, and the
 * logs and reports that people leave at its top. */
void sources_digest(Digester *digester, const char *root);
/* The same files by name and contents, which are equal on every machine. */
void sources_digest_contents(Digester *digester, const char *root);
