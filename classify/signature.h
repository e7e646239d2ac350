/* Signatures: what is left of a message without whatever varies between runs of one failure. */
#pragma once

#include "classify/pattern.h"

enum { LONGEST_SIGNATURE = 300 };

/* `template` with each ${group} replaced by its capture, scrubbed as the group's name asks. */
char *signature_expand(Matcher *matcher, const char *template, const Captures *captures) NEVER_NULL;
/* Without paths, addresses, and numbers outside quotes. */
char *signature_of_message(Matcher *matcher, const char *message) NEVER_NULL;
/* For a line of unknown form: quoted numbers, times and hashes go too. */
char *signature_of_unknown(Matcher *matcher, const char *line) NEVER_NULL;
/* Cuts an overlong one, and ends it with a digest of the whole. */
char *signature_bounded(const char *whole) NEVER_NULL;

/* At most `limit` bytes of UTF-8 text, ending in "..." if there was more. */
char *text_shortened(const char *text, size_t limit) NEVER_NULL;
