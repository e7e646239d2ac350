/* expat hands over each element as it arrives, so a report that a crash has cut off still says
 * which case was running. A failed check is written out as the console would show it, since that is
 * the form which the classifier's rules know, and a signature must not depend on where it was read.
 */
#include "build/frameworks/catch2_xml.h"

#include <expat.h>

#include "base/str.h"

enum { LONGEST_TEXT = 1 << 13, CONSOLE_WIDTH = 79, LARGEST_PIECE = 1 << 20 };

typedef struct {
    XML_Parser parser;
    CaseReader *reader;
    Text held; /* what follows the last complete tag */
    Text text; /* of the innermost element */
    CaseStatus status;
    bool in_expression, expression_failed;
    char *macro;
} Report;

static const char *attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (str_equal(*attributes, name))
            return attributes[1];
    return "";
}

static void keep_text(Text *text, const char *bytes, int length) {
    if (text->length < LONGEST_TEXT)
        text_add_bytes(text, bytes, (size_t)length);
}

static const char *trimmed(Text *text) {
    return text->length ? str_trim(text->bytes) : "";
}

/* Frees `text`. */
static void print(Report *report, char *text) {
    case_reader_add_output(report->reader, text);
    free(text);
}

static void print_rule(Report *report, char mark) {
    char rule[CONSOLE_WIDTH + 1] = {0};
    memset(rule, mark, CONSOLE_WIDTH);
    print(report, str_format("%s\n", rule));
}

static void print_place(Report *report, const char **attributes, const char *ending) {
    print(report, str_format("%s:%s%s\n", attribute(attributes, "filename"),
                             attribute(attributes, "line"), ending));
}

static void print_indented(Report *report, const char *heading) {
    char *text = str_replace(trimmed(&report->text), "\n", "\n  ");
    print(report, str_format("%s\n  %s\n", heading, text));
    free(text);
}

static void begin_case(Report *report, const char **attributes) {
    case_reader_begin(report->reader, attribute(attributes, "name"));
    report->status = CASE_NOT_RUN;
    print_rule(report, '-');
    print(report, str_format("%s\n", attribute(attributes, "name")));
    print_rule(report, '-');
    print_place(report, attributes, "");
    print_rule(report, '.');
}

static CaseStatus overall_status(const char **attributes) {
    if (!str_equal(attribute(attributes, "success"), "true"))
        return CASE_FAIL;
    return strtol(attribute(attributes, "skips"), NULL, 10) ? CASE_SKIP : CASE_PASS;
}

/* The words with which the console introduces an element's message, or NULL if it has none. */
static const char *message_heading(const char *element) {
    if (str_equal(element, "Exception"))
        return "due to unexpected exception with message:";
    if (str_equal(element, "FatalErrorCondition"))
        return "due to a fatal error condition:";
    return str_equal(element, "Failure") ? "explicitly with message:" : NULL;
}

static void report_start(void *self, const char *element, const char **attributes) {
    Report *report = self;
    text_clear(&report->text);
    if (str_equal(element, "TestCase")) {
        begin_case(report, attributes);
    } else if (str_equal(element, "OverallResult") && report->status != CASE_CRASH) {
        report->status = overall_status(attributes);
    } else if (str_equal(element, "Expression")) {
        report->in_expression = true;
        report->expression_failed = str_equal(attribute(attributes, "success"), "false");
        str_set(&report->macro, str_dup(attribute(attributes, "type")));
    }
    if (str_equal(element, "FatalErrorCondition"))
        report->status = CASE_CRASH;
    if (report->in_expression ? str_equal(element, "Expression") && report->expression_failed
                              : message_heading(element) != NULL) {
        print(report, str_dup("\n"));
        print_place(report, attributes, ": FAILED:");
    }
}

/* The report shows CHECK_FALSE(x) as "!(x)". */
static void print_check(Report *report) {
    const char *code = trimmed(&report->text);
    int length = (int)strlen(code);
    if (str_ends(report->macro, "_FALSE") && str_starts(code, "!(") && str_ends(code, ")")) {
        code += strlen("!(");
        length -= (int)strlen("!()");
    }
    print(report, *report->macro ? str_format("  %s( %.*s )\n", report->macro, length, code)
                                 : str_format("  %s\n", code));
    str_set(&report->macro, str_dup(trimmed(&report->text)));
}

static void report_end(void *self, const char *element) {
    Report *report = self;
    bool failed = report->in_expression && report->expression_failed;
    if (str_equal(element, "TestCase"))
        case_reader_end(report->reader, report->status ? report->status : CASE_FAIL);
    else if (str_equal(element, "Catch2TestRun"))
        report->reader->complete = true;
    else if (str_equal(element, "Expression"))
        report->in_expression = false;
    else if (failed && str_equal(element, "Original"))
        print_check(report);
    else if (failed && str_equal(element, "Expanded") &&
             !str_equal(report->macro, trimmed(&report->text)))
        print_indented(report, "with expansion:");
    else if (message_heading(element))
        print_indented(report, message_heading(element));
    else if (str_equal(element, "StdOut") || str_equal(element, "StdErr"))
        print(report, str_format("\n%s\n", trimmed(&report->text)));
    text_clear(&report->text);
}

static void report_text(void *self, const char *bytes, int length) {
    keep_text(&((Report *)self)->text, bytes, length);
}

static void release(void *own) {
    Report *report = own;
    XML_ParserFree(report->parser);
    text_free(&report->held);
    text_free(&report->text);
    free(report->macro);
    free(report);
}

static Report *report_of(CaseReader *reader) {
    if (!reader->own) {
        Report *report = reader->own = mem_alloc(1, sizeof *report);
        reader->release = release;
        *report = (Report){mem_checked(XML_ParserCreate(NULL)), .reader = reader};
        XML_SetUserData(report->parser, report);
        XML_SetElementHandler(report->parser, report_start, report_end);
        XML_SetCharacterDataHandler(report->parser, report_text);
    }
    return reader->own;
}

static bool parse(XML_Parser parser, const char *bytes, size_t length) {
    for (size_t piece; length; bytes += piece, length -= piece) {
        piece = length < LARGEST_PIECE ? length : LARGEST_PIECE;
        if (XML_Parse(parser, bytes, (int)piece, false) != XML_STATUS_OK)
            return false;
    }
    return true;
}

/* expat is given whole tags only. With half of one in hand, it may put off parsing until much more
 * has arrived, and nothing more arrives from a case that hangs. */
void catch2_read_report(CaseReader *reader, const char *bytes, size_t length) {
    Report *report = report_of(reader);
    const char *last = memrchr(bytes, '>', length);
    size_t whole = last ? (size_t)(last + 1 - bytes) : 0;
    text_add_bytes(&report->held, bytes, whole);
    if (whole || report->held.length > LARGEST_PIECE) {
        reader->garbled |= !parse(report->parser, report->held.bytes, report->held.length);
        text_clear(&report->held);
    }
    text_add_bytes(&report->held, bytes + whole, length - whole);
}

typedef struct {
    CaseListing *listing;
    Text text;
    char *name;
    Map seen; /* a filter cannot tell cases of one name apart */
} Listing;

static void listing_start(void *self, const char *element, const char **attributes) {
    (void)element, (void)attributes;
    text_clear(&((Listing *)self)->text);
}

static void listing_end(void *self, const char *element) {
    Listing *reading = self;
    const char *text = trimmed(&reading->text);
    if (str_equal(element, "Name")) {
        str_set(&reading->name, str_dup(text));
        if (!map_put(&reading->seen, text, reading))
            strlist_add(&reading->listing->cases, text);
    } else if (str_equal(element, "Tags") && reading->name &&
               (strcasestr(text, "[!mayfail]") || strcasestr(text, "[!shouldfail]"))) {
        strlist_add(&reading->listing->excused, reading->name);
    }
    text_clear(&reading->text);
}

static void listing_text(void *self, const char *bytes, int length) {
    keep_text(&((Listing *)self)->text, bytes, length);
}

void catch2_read_listing(const char *xml, CaseListing *listing) {
    Listing reading = {.listing = listing};
    XML_Parser parser = mem_checked(XML_ParserCreate(NULL));
    XML_SetUserData(parser, &reading);
    XML_SetElementHandler(parser, listing_start, listing_end);
    XML_SetCharacterDataHandler(parser, listing_text);
    parse(parser, xml, strlen(xml));
    XML_ParserFree(parser);
    map_free(&reading.seen, NULL);
    text_free(&reading.text);
    free(reading.name);
}
