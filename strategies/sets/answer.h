/* Turns the evidence of a set search into its answer. */
#pragma once

#include "strategies/sets/evidence.h"

SetAnswer set_answer_from(const Evidence *evidence, bool finished);
