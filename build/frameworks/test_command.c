/* What the frameworks share in building and running commands. */
#include "build/frameworks/framework.h"

static const double QUERY_TIMEOUT = 120;

TestCommand test_command_copy(const TestCommand *command) {
    TestCommand copy = {.first_argument = command->first_argument};
    strlist_add_all(&copy.words, &command->words);
    strlist_add_all(&copy.env, &command->env);
    return copy;
}

void test_command_remove(TestCommand *command, size_t index, size_t count) {
    for (StrList *words = &command->words; count && index < words->count; count--) {
        free(words->items[index]);
        vec_remove(words, index);
        words->items[words->count] = NULL;
    }
}

void test_command_free(TestCommand *command) {
    strlist_free(&command->words);
    strlist_free(&command->env);
}

void case_listing_free(CaseListing *listing) {
    strlist_free(&listing->cases);
    strlist_free(&listing->others);
    strlist_free(&listing->excused);
}

char *query_output(const Query *query, const TestCommand *command) {
    JobSpec job = {JOB_TEST,
                   &command->words,
                   .folder = query->folder,
                   .env = &command->env,
                   .timeout = QUERY_TIMEOUT,
                   .whole_log = true};
    return job_output(query->task, &job, &(JobResult){0});
}
