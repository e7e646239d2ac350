/* lit puts all that its tests printed into one JSON file, which can be larger than our memory and
 * holds NUL characters and lone surrogates. cJSON can take none of those, so the file is read here
 * as a stream, one test at a time. */
#include "build/suites/lit/output.h"

#include <stdio.h>

#include "base/str.h"
#include "base/text.h"

/* A test is an object in an array in the file's object. */
enum { TEST_DEPTH = 3 };

typedef struct {
    FILE *file;
    size_t half; /* of the longest string that is kept whole */
    int depth;
    Text key, value, name, code, output;
    double seconds;
} Reader;

static unsigned read_hex(FILE *file) {
    char digits[5] = {0};
    return fread(digits, 1, 4, file) == 4 ? (unsigned)strtoul(digits, NULL, 16) & 0xFFFF : 0;
}

static void add_utf8(Text *text, unsigned point) {
    static const unsigned char FIRST_BYTE[] = {0x00, 0xC0, 0xE0, 0xF0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    text_add_char(text, (char)(FIRST_BYTE[more] | point >> 6 * more));
    while (more--)
        text_add_char(text, (char)(0x80 | (point >> 6 * more & 0x3F)));
}

/* `high` holds the first half of a surrogate pair until the second comes. */
static void read_escape(FILE *file, Text *text, unsigned *high) {
    static const char LETTERS[] = "bfnrt", MEANINGS[] = "\b\f\n\r\t";
    int letter = getc_unlocked(file);
    const char *known = letter > 0 ? strchr(LETTERS, letter) : NULL;
    unsigned point = letter == 'u' ? read_hex(file)
                     : known       ? (unsigned)MEANINGS[known - LETTERS]
                                   : (unsigned)letter & 0x7F;
    bool is_high = point >> 10 == 0xD800 >> 10, is_low = point >> 10 == 0xDC00 >> 10;
    if (is_low)
        add_utf8(text, *high ? 0x10000 + ((*high & 0x3FF) << 10) + (point & 0x3FF) : 0xFFFD);
    else if (point && !is_high)
        add_utf8(text, point);
    *high = is_high ? point : 0;
}

static void drop_middle(Text *text, size_t half) {
    static const char GAP[] = "\n[ctsbisect left out the middle of this output]\n";
    char *tail = str_slice(text->bytes + text->length - half, half);
    text->length = half;
    text_add(text, GAP);
    text_add(text, tail);
    free(tail);
}

static void read_string(Reader *reader, Text *text) {
    enum { SLACK = 256 };
    unsigned high = 0;
    text_clear(text);
    for (int next; (next = getc_unlocked(reader->file)) != EOF && next != '"';) {
        if (next == '\\')
            read_escape(reader->file, text, &high);
        else if (next)
            text_add_char(text, (char)next);
        if (text->length > 4 * reader->half + SLACK)
            drop_middle(text, reader->half);
    }
    if (text->length > 2 * reader->half + SLACK)
        drop_middle(text, reader->half);
}

static double read_number(FILE *file) {
    char digits[64] = {0};
    return fscanf(file, " %63[-+.0-9eE]", digits) == 1 ? strtod(digits, NULL) : 0;
}

/* Follows a colon, so the last string was a key. Returns where its value goes, if it is text. */
static Text *begin_member(Reader *reader) {
    const char *key = reader->depth == TEST_DEPTH ? text_view(&reader->key) : "";
    if (str_equal(key, "elapsed"))
        reader->seconds = read_number(reader->file);
    return str_equal(key, "name")     ? &reader->name
           : str_equal(key, "code")   ? &reader->code
           : str_equal(key, "output") ? &reader->output
                                      : &reader->value;
}

static void end_test(Reader *reader, LitResultSink *sink, void *self) {
    if (reader->name.length && reader->code.length)
        sink(self, &(LitResult){text_view(&reader->name), text_view(&reader->code),
                                text_view(&reader->output), reader->seconds});
    text_clear(&reader->name);
    text_clear(&reader->code);
    text_clear(&reader->output);
    reader->seconds = 0;
}

static bool read_all(Reader *reader, LitResultSink *sink, void *self) {
    Text *next_string = &reader->key;
    for (int next; (next = getc_unlocked(reader->file)) != EOF;) {
        if (next == '"')
            read_string(reader, next_string);
        if (next == '}' && reader->depth == TEST_DEPTH)
            end_test(reader, sink, self);
        reader->depth += (next == '{' || next == '[') - (next == '}' || next == ']');
        if (next == '}' && reader->depth <= 0)
            return true;
        if (next != ' ' && next != '\n')
            next_string = next == ':' ? begin_member(reader) : &reader->key;
    }
    return false;
}

bool lit_read_results(const char *path, size_t log_size, LitResultSink *sink, void *self) {
    enum { LONGEST_NAME = 4096 };
    Reader reader = {fopen(path, "re"), (log_size > LONGEST_NAME ? log_size : LONGEST_NAME) / 2,
                     .depth = 0};
    if (!reader.file)
        return false;
    bool whole = read_all(&reader, sink, self);
    fclose(reader.file);
    Text *texts[] = {&reader.key, &reader.value, &reader.name, &reader.code, &reader.output};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
    return whole;
}

bool lit_code_fails(const char *code) {
    return !str_equal(code, "PASS") && !str_equal(code, "FLAKYPASS") && !str_equal(code, "XFAIL") &&
           !str_equal(code, "UNSUPPORTED") && !str_equal(code, "FIXED");
}

static char *rest_of_line(const char *text) {
    text += strspn(text, " ");
    return str_slice(text, strcspn(text, "\r\n"));
}

/* The command of "command # RUN: at line 3", given the place of "RUN"; or NULL. */
static char *command_before(const char *output, const char *mark) {
    static const char COMMENT[] = " # ";
    const char *start = mark;
    while (start > output && start[-1] != '\n')
        start--;
    size_t length = (size_t)(mark - start);
    return length > strlen(COMMENT) && str_starts(mark - strlen(COMMENT), COMMENT)
               ? str_slice(start, length - strlen(COMMENT))
               : NULL;
}

/* Each RUN line is announced as it starts. Under lit's own shell the command is on the next line.
 * Under an external one it follows a colon from lit 18, and comes before the mark in lit 22. Before
 * lit 18 it stands only in the script at the top, as ": 'RUN: at line 3';   command". */
char *lit_failing_run_line(const char *output) {
    static const char MARK[] = "RUN: at line ";
    const char *last = NULL;
    for (const char *at = output; (at = strstr(at, MARK)); at += strlen(MARK))
        last = at;
    if (!last)
        return NULL;
    char *end;
    long number = strtol(last + strlen(MARK), &end, 10);
    char *heading = str_format(": '%s%ld';", MARK, number);
    const char *scripted = strstr(output, heading);
    char *command =
        scripted ? rest_of_line(scripted + strlen(heading)) : command_before(output, last);
    if (!command && (*end == ':' || *end == '\n'))
        command = rest_of_line(end + 1);
    free(heading);
    return command;
}
