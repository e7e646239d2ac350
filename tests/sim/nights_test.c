/* The history under kills, and under jobs that write at once. */
#include "tests/unit/check.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/nightly/series.h"
#include "tests/sim/nights_world.h"

enum { JOBS = 8, ROUNDS = 12 };
static const NightsWorld WORLD = {.cases = 2000, .flaky_cases = 100, .flakes = 10};

/* Writes a byte for each night that it has finished, until it is killed. */
static void record_for_ever(const char *path, int finished) {
    Store *store = store_open(path, STORE_WRITE, &(Error){0});
    for (size_t night = 0; store && nights_record(store, &WORLD, night, &(Error){0}); night++)
        if (write(finished, "", 1) != 1)
            break;
    _exit(1);
}

/* Returns how many nights the jobs said that they had finished. */
static size_t run_jobs_and_kill_them(const char *path, unsigned delay) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t jobs[JOBS];
    for (size_t i = 0; i < JOBS; i++) {
        assert_true((jobs[i] = fork()) >= 0);
        if (!jobs[i])
            record_for_ever(path, ends[1]);
    }
    close(ends[1]);
    char byte;
    size_t finished = read(ends[0], &byte, 1) == 1;
    usleep(delay);
    for (size_t i = 0; i < JOBS; i++)
        kill(jobs[i], SIGKILL);
    for (size_t i = 0; i < JOBS; i++) {
        int status;
        waitpid(jobs[i], &status, 0);
        assert_true(WIFSIGNALED(status));
    }
    while (read(ends[0], &byte, 1) == 1)
        finished++;
    close(ends[0]);
    return finished;
}

/* A run is whole if each of its 20 expected failures has a span that covers it. */
static size_t count_whole_runs(const char *path) {
    Store *store = store_open(path, STORE_READ, &(Error){0});
    assert_non_null(store);
    int64_t runs = store_execute(store, "SELECT count(*) FROM runs", NULL);
    assert_int_equal(
        runs,
        STORE_EXECUTE(store,
                      "SELECT count(*) FROM runs WHERE 20 = (SELECT count(*) FROM spans WHERE "
                      "outcome = ? AND first_run <= id AND (end_run IS NULL OR id < end_run))",
                      SQL_INTEGER(SEEN_EXPECTED)));
    store_close(store);
    return (size_t)runs;
}

static void kills_lose_no_finished_run(void **state) {
    (void)state;
    char *folder = mkdtemp(str_dup("/tmp/ctsbisect-XXXXXX")),
         *path = path_join(folder, "history.db");
    unsigned seed = 1;
    for (size_t round = 0, runs = 0; round < ROUNDS; round++) {
        size_t finished = runs + run_jobs_and_kill_them(path, (unsigned)rand_r(&seed) % 30000);
        assert_true(finished > runs);
        runs = count_whole_runs(path);
        assert_in_range(runs, finished,
                        finished + JOBS); /* a job may be killed before it says so */
    }
    assert_true(folder_remove(folder, &(Error){0}));
    free(path);
    free(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(kills_lose_no_finished_run)};
    return cmocka_run_group_tests_name("nights", tests, NULL, NULL);
}
