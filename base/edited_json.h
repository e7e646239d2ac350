/* JSON as people write it: comments and trailing commas are let through, a mistake is named with
 * its line, and each value remembers the line that it is on. */
#pragma once

#include "base/json.h"

/* `name` goes into messages. NULL on error. */
cJSON *edited_json_parse(const char *text, const char *name, Error *error);
/* The line that the value is on. For a member of an object, it is the line of its key. */
int edited_json_line(const cJSON *value);
