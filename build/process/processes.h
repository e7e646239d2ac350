/* Finds processes that got away from their process group, through /proc. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* Each sends SIGKILL, and returns to how many. */
size_t processes_kill_children(pid_t parent);
size_t processes_kill_session(pid_t session);
/* Those, but for us and our ancestors, that started with this NAME=VALUE in their environment. */
size_t processes_kill_marked(const char *variable);
