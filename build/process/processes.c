#include "build/process/processes.h"

#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"

typedef struct {
    pid_t id, parent, session;
} Process;

/* Its id is 0 if it is gone. */
static Process read_process(pid_t id) {
    char *path = str_format("/proc/%d/stat", id), *stat = file_contents(path, MEGABYTES(1));
    char *at = stat ? strrchr(stat, ')') : NULL; /* the name before it may hold anything */
    Process process = {0};
    if (at && strlen(at) > 3) {
        process.id = id;
        process.parent = (pid_t)strtol(at + 3, &at, 10);
        strtol(at, &at, 10);
        process.session = (pid_t)strtol(at, NULL, 10);
    }
    free(stat);
    free(path);
    return process;
}

static size_t kill_where(bool (*chosen)(const Process *, const void *), const void *key) {
    size_t count = 0;
    StrList names = folder_list("/proc");
    vec_each (name, &names) {
        pid_t id = (pid_t)strtol(*name, NULL, 10);
        Process process = id > 0 ? read_process(id) : (Process){0};
        count += process.id && chosen(&process, key) && kill(id, SIGKILL) == 0;
    }
    strlist_free(&names);
    return count;
}

static bool has_parent(const Process *process, const void *parent) {
    return process->parent == *(const pid_t *)parent;
}

static bool in_session(const Process *process, const void *session) {
    return process->session == *(const pid_t *)session;
}

static bool is_ancestor(pid_t id) {
    pid_t at = getpid();
    while (at > 0 && at != id)
        at = read_process(at).parent;
    return at == id;
}

static bool is_marked(const Process *process, const void *variable) {
    char *path = str_format("/proc/%d/environ", process->id);
    Text variables = {0};
    bool marked = false;
    file_read(path, MEGABYTES(8), &variables, &(Error){0});
    for (size_t at = 0; at < variables.length && !marked; at += strlen(variables.bytes + at) + 1)
        marked = str_equal(variables.bytes + at, variable);
    text_free(&variables);
    free(path);
    return marked && !is_ancestor(process->id);
}

size_t processes_kill_children(pid_t parent) {
    return kill_where(has_parent, &parent);
}

size_t processes_kill_session(pid_t session) {
    return kill_where(in_session, &session);
}

size_t processes_kill_marked(const char *variable) {
    return kill_where(is_marked, variable);
}
