#include "classify/block.h"

#include "base/str.h"

/* The strings may hold any words. Only the program's death can still speak among them. */
static bool compares_strings(const Block *block) {
    return captures_get(&block->head.captures, "string") != NULL;
}

/* A header is there to introduce a cause, so every rule is heard below it. What any other message
 * quotes is mostly code and values, so only a stronger cause counts there, such as the device
 * error behind a failed check. */
bool block_hears(const Block *block, const Rule *rule) {
    const Rule *head = block->head.rule;
    if (head->role == ROLE_TEXT || rule->frame != FRAME_NONE)
        return false;
    if (compares_strings(block) && rule->class && !str_equal(rule->class->name, "test-crash"))
        return false;
    return rule->role == ROLE_TEXT || head->header ||
           (rule->role != ROLE_HINT && rule->priority > head->priority);
}

/* A symptom such as "command failed" is what the header has said already. */
static bool adds_something(const Block *block, const Evidence *evidence) {
    Role role = evidence->rule->role;
    return role != ROLE_TEXT && (role != ROLE_SYMPTOM || evidence->priority > block->head.priority);
}

void block_add(Block *block, Evidence *evidence, Matcher *matcher, Reader *reader,
               const Line *line) {
    if (!adds_something(block, evidence) ||
        (block->inner.rule && evidence->priority <= block->inner.priority)) {
        evidence_clear(evidence);
        return;
    }
    evidence_clear(&block->inner);
    block->inner = *evidence;
    evidence_read_around(&block->inner, matcher, reader, line);
}

static bool gives_way(const Evidence *head, const Evidence *inner) {
    if (inner->rule->role == ROLE_HINT)
        return false;
    if (inner->priority > head->priority)
        return head->rule->header || inner->rule->class != head->rule->class;
    return !head->rule->keeps_class;
}

Evidence block_close(Block *block, Matcher *matcher) {
    Evidence whole = block->head, other = block->inner;
    if (other.rule && gives_way(&whole, &other)) {
        whole = block->inner;
        other = block->head;
    } else if (other.rule) {
        evidence_add_detail(&whole, &other, matcher);
    }
    /* The line that a header introduces outranks whatever the header would have. */
    if (other.priority > whole.priority)
        whole.priority = other.priority;
    evidence_clear(&other);
    *block = (Block){0};
    return whole;
}
