/* A conformance list of the OpenCL-CTS, each line of which starts one program with some arguments:
 *
 *     [DEVICE_TYPE,] TITLE, FOLDER/PROGRAM [ARGUMENT...]
 */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

typedef struct {
    char *program; /* its path, as the list gives it */
    StrList arguments;
    char *name; /* the arguments on one line; NULL if there are none */
} TestRun;

typedef struct {
    VEC(TestRun) runs;
    StrList other_devices; /* the types of device whose lines do not apply */
} TestList;

/* A line for one type of device applies only if that is CL_DEVICE_TYPE in `env`, or in our own
 * environment. The caller frees the list either way. */
bool test_list_read(const char *path, const StrList *env, TestList *list, Error *error);
/* The same from the text, which it changes. `path` is for messages. */
bool test_list_parse(char *text, const char *path, const StrList *env, TestList *list,
                     Error *error);
void test_list_free(TestList *list);
/* Programs go by their own names, since a device runner often has them all in one folder. */
bool test_run_starts(const TestRun *run, const char *program);
bool test_list_starts(const TestList *list, const char *program);
