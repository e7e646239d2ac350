/* What this machine has to give, within the limits of our cgroup. */
#pragma once

#include <stddef.h>
#include <stdint.h>

size_t machine_cores(void);
/* Bytes that jobs could still take without swapping or being killed. */
uint64_t machine_free_memory(void);
/* Bytes that we may still write on the file system of `path`; 0 when it is out of inodes. */
uint64_t machine_free_disk(const char *path);

/* The first two, with /proc and /sys looked for under `root`. */
size_t machine_cores_under(const char *root);
uint64_t machine_free_memory_under(const char *root);
