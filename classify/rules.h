/* The rules in force, in the order in which a line tries them. */
#pragma once

#include "classify/classify.h"
#include "classify/keyword_index.h"
#include "classify/rule.h"

struct Rules {
    VEC(Rule) list;
    Matcher matcher;
    KeywordIndex *keywords;
    Bitset *keywordless;   /* rules without keywords; tried on a line that has any keyword */
    bool tries_every_line; /* one of those can find a failure, so every line must try them */
    cJSON *documents;      /* what the rules and terms borrow from */
    StrList files;
    Digest version;
};
