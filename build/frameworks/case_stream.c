/* The files are polled, which also works for a program on another node of a cluster. What has been
 * read is given back to the disk, so a case that prints without end does not fill it. */
#include "build/frameworks/case_stream.h"

#include <fcntl.h>
#include <unistd.h>

enum { BLOCK = 1 << 16, BLOCKS_AT_ONCE = 256, FREED_AT_ONCE = 1 << 23, LONGEST_LINE = 1 << 16 };

CaseStream case_stream_open(const Task *task, const Framework *framework, const char *log) {
    return (CaseStream){framework, .console = {job_scratch_file(task), .file = -1},
                        .report = {job_scratch_file(task), .file = -1},
                        .log = capped_log_open(log, job_log_size(task))};
}

static size_t read_block(GrowingFile *growing, char *block) {
    if (growing->file < 0)
        growing->file = open(growing->path, O_RDWR | O_CLOEXEC);
    ssize_t got = growing->file < 0 ? 0 : read(growing->file, block, BLOCK);
    if (got <= 0)
        return 0;
    growing->offset += (uint64_t)got;
    if (growing->offset - growing->freed > FREED_AT_ONCE) {
        fallocate(growing->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                  (off_t)growing->offset);
        growing->freed = growing->offset;
    }
    return (size_t)got;
}

static void end_line(CaseStream *stream) {
    Text *line = &stream->line;
    for (char *nul; line->length && (nul = memchr(line->bytes, '\0', line->length));)
        for (; nul < line->bytes + line->length; nul++)
            *nul = (char)(*nul ? *nul : '?');
    if (line->length && line->bytes[line->length - 1] == '\r')
        line->bytes[--line->length] = '\0';
    stream->framework->read_line(&stream->reader, text_view(line));
    text_clear(line);
}

/* A framework's marks end their lines, so of an overlong line it is the end that is kept. */
static void add_to_line(Text *line, const char *bytes, size_t length) {
    text_add_bytes(line, bytes, length);
    if (line->length <= 2 * (size_t)LONGEST_LINE)
        return;
    memmove(line->bytes, line->bytes + line->length - LONGEST_LINE, LONGEST_LINE + 1);
    line->length = LONGEST_LINE;
}

void case_stream_add_console(CaseStream *stream, const char *bytes, size_t length) {
    if (!stream->framework->read_line)
        return;
    const char *end = bytes + length;
    for (const char *newline; (newline = memchr(bytes, '\n', (size_t)(end - bytes)));) {
        add_to_line(&stream->line, bytes, (size_t)(newline - bytes));
        end_line(stream);
        bytes = newline + 1;
    }
    add_to_line(&stream->line, bytes, (size_t)(end - bytes));
}

bool case_stream_read(CaseStream *stream) {
    char *block = mem_alloc(BLOCK, 1);
    bool more = true;
    for (int blocks = 0; more && blocks < BLOCKS_AT_ONCE; blocks++) {
        size_t printed = read_block(&stream->console, block);
        capped_log_add(&stream->log, block, printed);
        case_stream_add_console(stream, block, printed);
        size_t reported = stream->framework->read_report ? read_block(&stream->report, block) : 0;
        if (reported)
            stream->framework->read_report(&stream->reader, block, reported);
        more = printed || reported;
    }
    free(block);
    return more;
}

void case_stream_finish(CaseStream *stream) {
    while (case_stream_read(stream)) {
    }
    if (stream->line.length)
        end_line(stream);
    if (stream->framework->finish)
        stream->framework->finish(&stream->reader);
}

static void remove_file(GrowingFile *growing) {
    if (growing->file >= 0)
        close(growing->file);
    unlink(growing->path);
    free(growing->path);
}

void case_stream_close(CaseStream *stream) {
    capped_log_close(&stream->log);
    remove_file(&stream->console);
    remove_file(&stream->report);
    text_free(&stream->line);
    case_reader_free(&stream->reader);
}
