/* Decides which runs of a shared history are compared with one another. */
#pragma once

#include "bisect/nightly/circumstances.h"

typedef struct {
    char *key;
    char *name; /* for people; it holds no secret */
} SeriesName;

SeriesName series_name_of(const RunSubject *subject);
void series_name_free(SeriesName *name);
