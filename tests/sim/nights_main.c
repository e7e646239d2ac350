/* Adds made-up nights of 100,000 cases to a history, for tests/bench/nights.py. */
#include <stdio.h>

#include "base/str.h"
#include "tests/sim/nights_world.h"

int main(int count, char **words) {
    if (count != 7) {
        fprintf(stderr, "usage: %s DB FIRST_NIGHT END_NIGHT FLAKY_CASES FLAKES cases|units\n",
                words[0]);
        return 2;
    }
    NightsWorld world = {100000, strtoul(words[4], NULL, 10), strtoul(words[5], NULL, 10),
                         str_equal(words[6], "units")};
    Error error = {0};
    Store *store = store_open(words[1], STORE_WRITE, &error);
    for (size_t night = strtoul(words[2], NULL, 10);
         !error.status && night < strtoul(words[3], NULL, 10); night++)
        nights_record(store, &world, night, &error);
    store_close(store);
    if (error.status)
        fprintf(stderr, "%s\n", error.message);
    return error.status;
}
