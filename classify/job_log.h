/* A CI job's log may hold the output of many test programs, each between a line that names it and
 * a line with its exit status. Each is read as if we had run it ourselves, and its findings get the
 * category of its name. */
#pragma once

#include "classify/section.h"

typedef struct {
    Sections job;
    /* These three are in use while `path` is set. */
    Sections program;
    LogContext program_context;
    long failed_assertions; /* as the program counted them; 0 if it did not */
    char *path;
} JobLog;

void job_log_init(JobLog *log, Matcher *matcher, const LogContext *context);
/* The sections that the current line belongs to. */
Sections *job_log_sections(JobLog *log);
/* Begins or ends a program, if the evidence says so. */
void job_log_enter(JobLog *log, const Evidence *evidence);
/* Returns the findings, and frees everything else. */
Findings job_log_finish(JobLog *log);
