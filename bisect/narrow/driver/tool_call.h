/* One tool of a toolchain, failing alone on inputs that lie in a folder of their own. */
#pragma once

#include "bisect/narrow/attempt.h"

/* In order of preference, where a tool reads several files. */
typedef enum { INPUT_OTHER, INPUT_SOURCE, INPUT_SPIRV, INPUT_LLVM, INPUT_PTX } InputKind;

typedef struct {
    Scratch scratch; /* holds the inputs */
    StrList words;   /* they name each input and output without a folder */
    StrList env;
    StrList inputs; /* the first is the one to reduce */
    InputKind kind; /* of that one */
    /* llvm-as, for a tool that reads only bitcode, once its input has been made text. Else NULL. */
    char *assembler;
    /* How it fails alone. A driver may word that differently, as when it reports a signal. */
    char *signature;
} ToolCall;

/* Copies the files of the suite, the build and our scratch folders that the command reads. NULL
 * unless the call then fails with this signature. */
ToolCall *tool_call_proven(Task *task, const Narrowing *narrowing, const StrList *command,
                           const StrList *env, const char *signature);
void tool_call_free(ToolCall *call);

/* The absolute path of its first input. */
char *tool_call_input(const ToolCall *call) NEVER_NULL;
/* The sh command, with `input` in place of the first input. `tool` is sh text that stands for the
 * program, or NULL for its path. */
char *tool_call_command(const ToolCall *call, const Narrowing *narrowing, const char *tool,
                        const char *input) NEVER_NULL;
/* sh commands that bring all inputs into the working folder. `input` is sh text for the file that
 * is to be the first. */
char *tool_call_setup(const ToolCall *call, const char *input) NEVER_NULL;
typedef struct {
    const char *input;  /* the path of the file that is to be the first input */
    const char *before; /* an sh command to run first; may be NULL */
    const char *log;    /* where the output is kept; may be NULL */
} ToolRun;

/* Runs it in a new folder. */
Attempt tool_call_run(Task *task, const Narrowing *narrowing, const ToolCall *call,
                      const ToolRun *run);
/* Whether it fails on that file as it did at first. A flaky failure gets several tries. */
bool tool_call_shows(Task *task, const Narrowing *narrowing, const ToolCall *call,
                     const char *path);
/* Gives the first input another name. The caller puts the file there. */
void tool_call_rename_input(ToolCall *call, const char *name);
