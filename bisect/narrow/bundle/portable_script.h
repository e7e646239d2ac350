/* A script of a bundle. It works on a copy of the bundle's files, and takes its tools from the
 * toolchain that is given as its argument. */
#pragma once

#include "base/text.h"
#include "bisect/narrow/bundle/places.h"

/* The exit status by which a script says that it cannot tell, as for `git bisect run`. */
#define CANNOT_TELL "125"
/* With this variable set, a script keeps a status above 127, which tells the signal of a crash. */
#define RAW_STATUS "RAW_STATUS"

typedef struct {
    Places places;
    StrList tools;     /* their paths, and beside each */
    StrList variables; /* the one that names it in the script */
    Text choices;      /* the lines that set those */
    Text body;
} PortableScript;

PortableScript portable_new(const Suite *suite);
void portable_free(PortableScript *script);

/* The sh text that stands for a program of the toolchain. */
char *portable_tool(PortableScript *script, const char *path) NEVER_NULL;
/* Adds the words to the body, with variables for the tools and folders of this machine. */
void portable_add_words(PortableScript *script, const StrList *words);
/* Adds lines that export these NAME=VALUE. Secrets are left to the reader's own environment. */
void portable_add_exports(PortableScript *script, const StrList *variables);
/* Adds lines that put the given toolchain's programs and libraries before any others. */
void portable_prefer_toolchain(PortableScript *script);
/* The whole file. The body starts in an empty folder, $work; the bundle is $here. */
char *portable_text(const PortableScript *script, const char *name, const char *purpose) NEVER_NULL;
