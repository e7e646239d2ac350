/* Keeps a window of the log in one buffer, which always holds some lines on either side. */
#include "classify/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/str.h"

enum { BEHIND = 4 << 10, AHEAD = 64 << 10, BUFFER = 512 << 10, LINE_END = 2 << 10, ESC = 0x1B };

enum { NARROWEST_TERMINAL = 79 };

struct Reader {
    const char *name;
    int descriptor, failure;
    bool ended;
    char *buffer;
    size_t start, cursor, filled; /* of the current line, the next line and the bytes read */
    size_t newlines;
    Matcher *matcher;
    const Secrets *secrets;
    Pattern *prefix;
    Line line;
    Text long_line, plain_line, joined_line, plain_neighbour, neighbours;
};

static void fill_buffer(Reader *reader) {
    size_t dropped = reader->cursor > BEHIND ? reader->cursor - BEHIND : 0;
    memmove(reader->buffer, reader->buffer + dropped, reader->filled - dropped);
    reader->cursor -= dropped;
    reader->filled -= dropped;
    while (!reader->ended && reader->filled < BUFFER) {
        ssize_t got =
            read(reader->descriptor, reader->buffer + reader->filled, BUFFER - reader->filled);
        if (got < 0 && errno == EINTR)
            continue;
        reader->failure = got < 0 ? errno : 0;
        reader->ended = got <= 0;
        reader->filled += got > 0 ? (size_t)got : 0;
    }
}

/* Afterwards a whole line and AHEAD more bytes follow the cursor, unless the log ends first. */
static void refill(Reader *reader) {
    while (!reader->ended && reader->filled - reader->cursor <= LONGEST_LINE + AHEAD) {
        fill_buffer(reader);
        if (reader->secrets)
            reader->filled = reader->cursor + secrets_mask_bytes(reader->secrets,
                                                                 reader->buffer + reader->cursor,
                                                                 reader->filled - reader->cursor);
    }
}

Reader *reader_open(const char *path, Matcher *matcher, const Secrets *secrets, Error *error) {
    bool standard = str_equal(path, "-");
    int descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    const char *name = standard ? "standard input" : path;
    if (descriptor < 0) {
        error_set_errno(error, "read", name);
        return NULL;
    }
    Reader *reader = mem_alloc(1, sizeof *reader);
    *reader = (Reader){.name = name,
                       .descriptor = descriptor,
                       .buffer = mem_resize(NULL, BUFFER, 1),
                       .matcher = matcher,
                       .secrets = secrets,
                       .prefix = matcher_term(matcher, "prefixes")};
    refill(reader);
    return reader;
}

static bool is_utf16(const char *bytes, size_t length) {
    if (length >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2)))
        return true;
    enum { SAMPLE = 16 };
    bool alternates = length >= SAMPLE;
    for (size_t i = 1; alternates && i < SAMPLE; i++)
        alternates = !bytes[i] != !bytes[i - 1];
    return alternates;
}

bool reader_check_format(const Reader *reader, Error *error) {
    static const struct {
        const char *magic, *format, *remedy;
    } PACKED[] = {{"\x1F\x8B", "gzip", "zcat"},          {"\x28\xB5\x2F\xFD", "zstd", "zstdcat"},
                  {"\3757zXZ", "xz", "xzcat"},           {"BZh9", "bzip2", "bzcat"},
                  {"\x04\x22\x4D\x18", "lz4", "lz4cat"}, {"PK\3\4", "zip", "unzip -p"},
                  {"7z\xBC\xAF", "7-Zip", "7z x -so"}};
    for (size_t i = 0; i < COUNT_OF(PACKED); i++) {
        Span magic = span_of(PACKED[i].magic);
        if (reader->filled >= magic.length && !memcmp(reader->buffer, magic.bytes, magic.length))
            return fail_input(error, "%s is compressed with %s; run `%s FILE | ctsbisect classify`",
                              reader->name, PACKED[i].format, PACKED[i].remedy);
    }
    return !is_utf16(reader->buffer, reader->filled) ||
           fail_input(error,
                      "%s is UTF-16; run `iconv -f UTF-16 -t UTF-8 FILE | ctsbisect classify`",
                      reader->name);
}

static size_t line_length(Span rest) {
    size_t length = 0;
    /* In steps, or a log that has only CRs would be searched far ahead for each line. */
    for (size_t step = 512; length < rest.length; length += step) {
        const char *from = rest.bytes + length;
        step = step < rest.length - length ? step : rest.length - length;
        const char *feed = memchr(from, '\n', step);
        const char *carriage = memchr(from, '\r', feed ? (size_t)(feed - from) : step);
        if (carriage || feed)
            return (size_t)((carriage ? carriage : feed) - rest.bytes);
    }
    return length;
}

Span span_next_line(Span *rest) {
    Span line = {rest->bytes, line_length(*rest)};
    size_t used = line.length;
    while (used < rest->length && rest->bytes[used] == '\r')
        used++;
    used += used < rest->length && rest->bytes[used] == '\n';
    *rest = (Span){rest->bytes + used, rest->length - used};
    return line;
}

/* Past the terminal escape sequence at `at`. */
static const char *skip_escape(const char *at, const char *end) {
    if (++at == end)
        return end;
    if (*at == ']') { /* a title or a link */
        while (at < end && *at != '\a' && *at != ESC)
            at++;
        return at + (at < end && *at == '\a');
    }
    char last_parameter = *at == '[' ? '?' : '/';
    for (at += *at == '['; at < end && *at >= ' ' && *at <= last_parameter;)
        at++;
    return at + (at < end && *at != ESC);
}

static Span without_escapes(Span raw, Text *plain) {
    const char *at = raw.bytes, *end = at + raw.length, *escape = memchr(at, ESC, raw.length);
    if (!escape)
        return raw;
    text_clear(plain);
    for (; escape; escape = memchr(at, ESC, (size_t)(end - at))) {
        text_add_bytes(plain, at, (size_t)(escape - at));
        at = skip_escape(escape, end);
    }
    text_add_bytes(plain, at, (size_t)(end - at));
    return (Span){text_view(plain), plain->length};
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

static Line strip_line(Reader *reader, Span raw, Text *plain) {
    raw.length = raw.length < LONGEST_LINE ? raw.length : LONGEST_LINE;
    Span text = without_escapes(raw, plain);
    const char *at = text.bytes, *end = at + text.length;
    if (text.length && pattern_find(reader->matcher, reader->prefix, text, 0))
        at += matcher_end(reader->matcher);
    size_t indent = 0;
    for (; at < end && is_blank(*at); at++)
        indent++;
    while (end > at && is_blank(end[-1]))
        end--;
    return (Line){{at, (size_t)(end - at)}, indent, reader->newlines + 1};
}

/* Moves the cursor past at most LONGEST_LINE bytes of a line, and tells whether it ended. */
static bool advance(Reader *reader, Span *piece) {
    refill(reader);
    reader->start = reader->cursor;
    Span rest = {reader->buffer + reader->cursor, reader->filled - reader->cursor};
    rest.length = rest.length < LONGEST_LINE + 2 ? rest.length : LONGEST_LINE + 2;
    *piece = span_next_line(&rest);
    if (piece->length > LONGEST_LINE) {
        reader->cursor += LONGEST_LINE;
        return false;
    }
    reader->cursor = (size_t)(rest.bytes - reader->buffer);
    return true;
}

/* Reads on to the line's end, and cuts its middle out: a message often ends after a huge symbol. */
static Span read_long_line(Reader *reader, Span piece) {
    Text *kept = &reader->long_line;
    text_clear(kept);
    text_add_bytes(kept, piece.bytes, LONGEST_LINE);
    for (bool ended = false; !ended;) {
        ended = advance(reader, &piece);
        text_add_bytes(kept, piece.bytes, ended ? piece.length : LONGEST_LINE);
        memmove(kept->bytes + LONGEST_LINE - LINE_END, kept->bytes + kept->length - LINE_END,
                LINE_END);
        kept->length = LONGEST_LINE;
    }
    memset(kept->bytes + LONGEST_LINE - LINE_END, '.', strlen("..."));
    reader->start = 0;
    return (Span){kept->bytes, kept->length};
}

static bool read_line(Reader *reader) {
    reader->newlines += reader->cursor && reader->buffer[reader->cursor - 1] == '\n';
    if (reader->ended && reader->cursor == reader->filled)
        return false;
    Span raw;
    if (!advance(reader, &raw))
        raw = read_long_line(reader, raw);
    reader->line = strip_line(reader, raw, &reader->plain_line);
    return true;
}

/* Editors and pagers mark a line that they wrapped with a backslash in the last column. The
 * backslash of a shell command or a macro has a blank before it, or ends a shorter line. */
static bool is_wrapped(Span text) {
    return text.length >= NARROWEST_TERMINAL && text.bytes[text.length - 1] == '\\' &&
           !is_blank(text.bytes[text.length - 2]) && !memchr(text.bytes, '\\', text.length - 1);
}

/* A diagnostic may end in a backslash of its own. Then the source and its caret come next. */
static bool source_follows(Reader *reader) {
    Span ahead = reader_ahead(reader, 2);
    span_next_line(&ahead);
    Span marks = span_next_line(&ahead);
    return memchr(marks.bytes, '^', marks.length) && strspn(marks.bytes, " |~^") >= marks.length;
}

static void join_wrapped(Reader *reader) {
    Text *joined = &reader->joined_line;
    Line first = reader->line;
    text_clear(joined);
    for (bool more = true; more;) {
        Span piece = reader->line.text;
        bool wrapped = is_wrapped(piece);
        text_add_bytes(joined, piece.bytes, piece.length - wrapped);
        more = wrapped && joined->length < LONGEST_LINE && read_line(reader);
        if (more && reader->line.indent)
            text_add_char(joined, ' ');
    }
    reader->line = (Line){{joined->bytes, joined->length}, first.indent, first.number};
}

const Line *reader_next(Reader *reader, bool join) {
    if (!read_line(reader))
        return NULL;
    if (join && is_wrapped(reader->line.text) && !source_follows(reader))
        join_wrapped(reader);
    return &reader->line;
}

static Span neighbours(Reader *reader, Span rest, size_t count) {
    Text *out = &reader->neighbours;
    text_clear(out);
    for (; count && rest.length; count--) {
        Line line = strip_line(reader, span_next_line(&rest), &reader->plain_neighbour);
        for (size_t i = reader->line.indent; line.text.length && i < line.indent; i++)
            text_add_char(out, ' ');
        text_add_bytes(out, line.text.bytes, line.text.length);
        text_add_char(out, '\n');
    }
    return (Span){text_view(out), out->length};
}

Span reader_ahead(Reader *reader, size_t count) {
    size_t left = reader->filled - reader->cursor;
    return neighbours(reader, (Span){reader->buffer + reader->cursor, left < AHEAD ? left : AHEAD},
                      count);
}

Span reader_behind(Reader *reader, size_t count) {
    size_t limit = reader->start > BEHIND ? reader->start - BEHIND : 0, from = reader->start;
    for (size_t i = 0; i < count && from > limit; i++) {
        const char *feed = memrchr(reader->buffer + limit, '\n', from - 1 - limit);
        if (feed || reader->start < BEHIND)
            from = feed ? (size_t)(feed + 1 - reader->buffer) : 0;
    }
    return neighbours(reader, (Span){reader->buffer + from, reader->start - from}, count);
}

bool reader_close(Reader *reader, Error *error) {
    errno = reader->failure;
    bool read = !reader->failure || fail_errno(error, "read", reader->name);
    close(reader->descriptor);
    text_free(&reader->long_line);
    text_free(&reader->plain_line);
    text_free(&reader->joined_line);
    text_free(&reader->plain_neighbour);
    text_free(&reader->neighbours);
    free(reader->buffer);
    free(reader);
    return read;
}
