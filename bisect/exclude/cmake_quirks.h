/* What CMake's file(STRINGS) and IN_LIST make of lines that people take for comments. */
#pragma once

#include "bisect/exclude/list.h"
#include "bisect/exclude/names.h"

/* Opening less closing square brackets. While the sum over all lines so far is not zero, CMake
 * takes the lines that follow for one item. */
long cmake_bracket_balance(const char *text);
/* Whether the line joins the next to itself. */
bool cmake_joins_next_line(const char *text);
/* CMake cuts a line at each character that is not ASCII, and takes each piece for an entry. Returns
 * a piece that names a category which the line does not mean, or NULL. If no names are known, any
 * word in curly quotes counts as a category. */
char *cmake_accidental_entry(const ExcludeList *list, const Line *line, const Names *names);
