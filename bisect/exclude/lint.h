/* The mistakes in an exclude file that its readers pass over in silence. */
#pragma once

#include "bisect/exclude/list.h"
#include "bisect/exclude/names.h"
#include "bisect/result/result.h"

/* The problems in the file's order. An unknown name is a problem only if `names` is `complete`, and
 * so includes the categories that options switch off. */
FileProblems lint_list(const ExcludeList *list, const Names *names, bool complete);
/* Takes ownership of both sentences. */
void lint_add_problem(FileProblems *problems, const Line *line, char *message, char *fix);
