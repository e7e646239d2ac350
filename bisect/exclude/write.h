/* Writing an exclude file afresh, as `categories -o FILE` does. */
#pragma once

#include "bisect/result/result.h"

/* Refuses, before hours are spent, what exclude_write_new would refuse. */
bool exclude_check_new(const char *path, Error *error);
/* Replaces the file with the result's list and its reasons, unless it holds people's comments or
 * pins. Entries by which the build was itself filtered stay. An inconclusive result writes
 * nothing. */
bool exclude_write_new(const char *path, const Result *result, Error *error);

/* Whether the file could be replaced, or made with its folders. */
bool exclude_check_writable(const char *path, Error *error);
/* A pipe or a terminal, which holds nothing to lose. */
bool exclude_is_stream(const char *path);
