/* A block is a message together with the lines that it quotes or introduces: a failed check with
 * its operands, an exception with a build log, CMake's compiler check with the compiler's output.
 * It is read whole, and gives one piece of evidence. */
#pragma once

#include "classify/evidence.h"

/* A zeroed one is closed. */
typedef struct {
    Evidence head;
    Evidence inner; /* the strongest line below the head */
    size_t lines_left;
} Block;

static inline bool block_is_open(const Block *block) {
    return block->head.rule != NULL;
}

/* Whether a line of the block may be read by this rule. */
bool block_hears(const Block *block, const Rule *rule);
/* Takes the evidence over. It is of the reader's line. */
void block_add(Block *block, Evidence *evidence, Matcher *matcher, Reader *reader,
               const Line *line);
/* Closes the block, and returns what it says as a whole. */
Evidence block_close(Block *block, Matcher *matcher);
