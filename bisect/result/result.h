/* The JSON result, which docs/result.md describes. */
#pragma once

#include "base/json.h"

enum { RESULT_FORMAT = 1 };
#define REASON_BUDGET "the budget was spent"

/* Clean and unverified, with no findings and nothing excluded. */
cJSON *result_new(const char *command) NEVER_NULL;
/* Keeps the first reason. */
void result_set_inconclusive(cJSON *result, const char *format, ...) PRINTF_LIKE(2);
bool result_is_inconclusive(const cJSON *result);
void result_add_note(cJSON *result, const char *format, ...) PRINTF_LIKE(2);
void result_add_next(cJSON *result, const char *why, const char *command);
/* 0 when clean, 1 when isolated and 3 when inconclusive. */
int result_exit_status(const cJSON *result);

/* Refuses what is no result, and a newer format. */
cJSON *result_read(const char *path, Error *error);
/* The last one of this command in the state folder; of any command for NULL. */
cJSON *result_read_last(const char *state, const char *command, Error *error);
bool result_save(const char *state, const cJSON *result, Error *error);
/* When that was saved, as file_time gives it. */
int64_t result_time(const char *state, const char *command);
