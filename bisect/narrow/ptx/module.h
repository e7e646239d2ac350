/* A PTX module, read as far as functions, variables and statements. It is a flat list of items in
 * the order of the text. Instructions are not understood, beyond the names that they use. */
#pragma once

#include "base/bitset.h"
#include "base/error.h"
#include "base/strlist.h"

#define PTX_NONE SIZE_MAX

typedef enum {
    /* These stand at the top level. */
    PTX_HEADER, /* .version, .target or .address_size */
    PTX_VARIABLE,
    PTX_PROTOTYPE,
    PTX_FUNCTION, /* the head of a definition */
    PTX_KERNEL,   /* the head of an .entry, up to its parameters */
    PTX_ALIAS,
    PTX_PRAGMA,
    /* These belong to the variable, function or kernel before them. */
    PTX_INITIALISER,
    PTX_PARAMETER,  /* of a kernel */
    PTX_ATTRIBUTES, /* what stands between a kernel's parameters and its body */
    PTX_OPEN,
    PTX_CLOSE,
    PTX_LABEL,
    PTX_DECLARATION,
    PTX_INSTRUCTION,
    /* .file, .loc and .section, at either level. */
    PTX_DEBUG,
} PtxKind;

typedef struct {
    PtxKind kind;
    const char *start, *end; /* in the module's text, without the final semicolon */
    size_t owner;            /* the top-level item that it belongs to, which may be itself */
    size_t scope;            /* the PTX_OPEN around it, or PTX_NONE; a PTX_CLOSE is in its block */
    char *name;              /* that a top-level item declares, or NULL */
    VEC(size_t) needs;       /* the items that declare or define the names that it uses */
} PtxItem;

typedef struct {
    char *text;
    VEC(PtxItem) items;
} PtxModule;

/* Whether the text starts as a PTX module must. */
bool ptx_is_module(const char *text);
/* Copies the text. NULL if it is malformed, and then the error names the line. */
PtxModule *ptx_read(const char *text, Error *error);
void ptx_free(PtxModule *module);
