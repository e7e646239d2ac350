/* Reads the XML that Catch2 writes for a run and for a listing. */
#pragma once

#include "build/frameworks/framework.h"

/* Takes the next piece of a run's report, which may be cut off anywhere. */
void catch2_read_report(CaseReader *reader, const char *bytes, size_t length);
/* Adds to the listing's `cases` and `excused`. */
void catch2_read_listing(const char *xml, CaseListing *listing);
