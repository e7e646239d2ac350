/* Makes the paths in a report mean something to a reader on another machine. */
#pragma once

#include "bisect/result/result.h"

/* Copies each finding's log into the folder, without secrets, and names the copy in the finding. A
 * log that is gone is passed over. */
bool paths_copy_logs(Result *result, const Secrets *secrets, const char *folder, Error *error);
/* Gives sources relative to the suite. A log below the folder of the file `report` is given as
 * "./NAME", which opens wherever that folder is taken. */
void paths_shorten(Result *result, const char *report);
/* Does that for the sources in one message. The message and the suite may be NULL. */
void paths_shorten_message(char **message, const SuiteDescription *suite);
