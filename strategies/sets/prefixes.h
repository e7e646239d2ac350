/* The probes among which one step of the search chooses. Some units are kept in every probe, and
 * the others are put in order. The prefix of length N is the kept units with the first N others.
 * For each length, this estimates the chance that the prefix holds a fault, which is a set of
 * units that fail together. */
#pragma once

#include "strategies/sets/evidence.h"

typedef struct {
    const Evidence *evidence;
    const Bitset *kept;
    size_t *units; /* the others, those that passed together first */
    size_t count;
    size_t first;            /* the shortest length that may fail; count + 1 if none may */
    double *chance;          /* by length, from `first`; only relative if any unit is kept */
    double *priority;        /* by length: 0 if not to be probed again, over 1 if in flight */
    size_t likeliest;        /* the unit most likely to make the kept ones fail by itself */
    double likeliest_chance; /* its chance of that, given that the whole set fails */
} Prefixes;

/* `suspects` may be NULL. */
Prefixes prefixes_new(const Evidence *evidence, const Bitset *whole, const Bitset *kept,
                      const Bitset *suspects);
void prefixes_free(Prefixes *prefixes);
Bitset *prefixes_units(const Prefixes *prefixes, size_t length);
/* The length of the prefix that is exactly these `size` units, or SIZE_MAX. */
size_t prefixes_find(const Prefixes *prefixes, const Bitset *units, size_t size);
/* The prefix shorter than `limit` whose verdict tells most for its cost, if there is one. A
 * verdict tells most when its chance, divided by `scale`, is near one half. */
SetStep prefixes_best(const Prefixes *prefixes, size_t limit, double scale);
