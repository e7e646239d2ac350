/* What a report says, apart from how it looks. The text, Markdown and HTML reports are all drawn
 * from one of these, so each escapes in one place and none can forget a fact. */
#pragma once

#include "base/quantity.h"

#include <stdint.h>

#include "base/strlist.h"

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_DOUBT, TONE_QUIET } Tone;

typedef enum {
    BLOCK_PROSE,    /* each item is a sentence */
    BLOCK_LITERALS, /* each item is a path, a symbol or the like, on a line of its own */
    BLOCK_NAMES,    /* each item is a short name, in a running list */
    BLOCK_QUOTE,    /* one item: a key line */
    BLOCK_CODE,     /* one item of many lines; the label is its language */
    BLOCK_FOLDED,   /* one item of many lines, behind its label where a format can fold */
    BLOCK_COLUMNS,  /* the head of a table */
    BLOCK_ROW,
} BlockKind;

typedef struct {
    BlockKind kind;
    Tone tone;
    const char *label; /* static; may be NULL */
    StrList items;
    size_t omitted; /* items left out for brevity */
} Block;

typedef struct {
    char *title;
    char *aside;   /* said beside the title; may be NULL */
    size_t number; /* of a cause, from 1; 0 for any other section */
    Tone tone;
    VEC(Block) blocks;
} Section;

/* The first section is the headline. */
typedef VEC(Section) Document;

/* How much to say. */
typedef struct {
    size_t causes;  /* told in full; the rest get their key line and reproducer */
    size_t items;   /* in a list of sources, cases or logs */
    size_t rows;    /* in a table of probes or of changes */
    size_t longest; /* bytes of a key line or a symbol */
    bool excerpts;
    bool page; /* it is read from the top, unlike a terminal, so the answer comes first */
} Detail;

/* What these return is valid until the next addition to the same document or section. */
Section *document_add(Document *document, Tone tone, const char *format, ...) PRINTF_LIKE(3);
Block *section_add(Section *section, BlockKind kind, const char *label) NEVER_NULL;
/* A block of one item. */
Block *section_say(Section *section, BlockKind kind, const char *label, const char *format, ...)
    PRINTF_LIKE(4);
/* A block of the first `most` items, unless there are none. */
void section_list(Section *section, BlockKind kind, const char *label, const StrList *items,
                  size_t most);
/* The same, and frees `items`. */
void section_take_list(Section *section, BlockKind kind, const char *label, StrList *items,
                       size_t most);
/* Cuts each item of the last block to about `longest` bytes. */
void section_clip(Section *section, size_t longest);

/* Past the last row of the table that `head` starts. */
const Block *section_table_end(const Section *section, const Block *head);
void document_free(Document *document);
