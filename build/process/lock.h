/* Keeps two runs out of one folder. The lock is on the folder itself, so taking it writes nothing,
 * and the kernel drops it however we end. */
#pragma once

#include "base/error.h"

/* Returns the descriptor that holds it, or -1 with an error that names the other run. */
int lock_folder(const char *folder, Error *error);
