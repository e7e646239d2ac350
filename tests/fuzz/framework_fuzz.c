/* The first byte picks a framework, or the reader of test lists. For a framework, the bytes up to a
 * form feed are a program's console and the rest are its report. */
#include <stdint.h>

#include "base/str.h"
#include "build/frameworks/framework.h"
#include "build/suites/test_list.h"

static const Framework *const FRAMEWORKS[] = {&CATCH2_FRAMEWORK, &GOOGLETEST_FRAMEWORK,
                                              &OPENCL_CTS_FRAMEWORK};

static void feed(const Framework *framework, CaseReader *reader, char *console) {
    char *report = strchr(console, '\f');
    if (report)
        *report++ = '\0';
    for (char *line; framework->read_line && (line = str_next_line(&console));)
        framework->read_line(reader, line);
    if (report && framework->read_report) {
        size_t length = strlen(report), half = length / 2;
        framework->read_report(reader, report, half);
        framework->read_report(reader, report + half, length - half);
    }
    if (framework->finish)
        framework->finish(reader);
}

static void read_cases(const Framework *framework, char *text) {
    StrList names = {0};
    strlist_add_words(&names, "a", "b", "c", NULL);
    CaseReader reader = {.names = &names};
    feed(framework, &reader, text);
    vec_each (outcome, &reader.outcomes)
        if (!outcome->name || outcome->status >= CASE_STATUS_COUNT)
            abort();
    case_reader_free(&reader);
    strlist_free(&names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    char *text = str_slice((const char *)data + 1, size - 1);
    size_t choice = data[0] % (COUNT_OF(FRAMEWORKS) + 1);
    if (choice < COUNT_OF(FRAMEWORKS)) {
        read_cases(FRAMEWORKS[choice], text);
    } else {
        TestList list;
        test_list_parse(text, "list", &(StrList){0}, &list, &(Error){0});
        test_list_free(&list);
    }
    free(text);
    return 0;
}
