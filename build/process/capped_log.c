#include "build/process/capped_log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"

CappedLog capped_log_open(const char *path, uint64_t size) {
    CappedLog log = {.half = size / 2 + 1};
    log.file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    log.failure = log.file < 0 ? errno : 0;
    return log;
}

static void put(CappedLog *log, const char *bytes, size_t length) {
    if (!log->failure && !file_write_all(log->file, bytes, length))
        log->failure = errno;
}

void capped_log_add(CappedLog *log, const char *bytes, size_t length) {
    while (length) {
        size_t at = log->seen % log->half;
        size_t piece = length < log->half - at ? length : log->half - at;
        if (log->seen < log->half) {
            put(log, bytes, piece);
        } else {
            log->tail = log->tail ? log->tail : mem_alloc(log->half, 1);
            memcpy(log->tail + at, bytes, piece);
        }
        log->seen += piece;
        bytes += piece;
        length -= piece;
    }
}

bool capped_log_truncated(const CappedLog *log) {
    return log->seen > 2 * (uint64_t)log->half;
}

void capped_log_close(CappedLog *log) {
    size_t at = log->seen % log->half;
    if (capped_log_truncated(log)) {
        char *gap = str_format("\n[ctsbisect left out %" PRIu64 " bytes here]\n",
                               log->seen - 2 * (uint64_t)log->half);
        put(log, gap, strlen(gap));
        free(gap);
    }
    if (log->seen >= 2 * (uint64_t)log->half)
        put(log, log->tail + at, log->half - at);
    if (log->tail)
        put(log, log->tail, at);
    if (log->file >= 0 && close(log->file) != 0 && !log->failure)
        log->failure = errno;
    free(log->tail);
}
