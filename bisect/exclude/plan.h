/* What is to become of each entry of a list, and the list that results. The exclude file and the
 * expectations share it. */
#pragma once

#include "bisect/exclude/entries.h"

typedef struct {
    ExcludeList list;
    StrList added, removed, not_tried, pinned;
    StrList notes;
} Edit;

/* Set the first four members. Entries are named by the text of their lines. */
typedef struct {
    const char *path;
    Entries entries;
    Entries earlier; /* those of the file when the run began */
    Edit *edit;
    Map gone, changes;
    StrList new_lines;
} Plan;

/* An entry that someone added while the run was under way stays all the same. */
void plan_remove(Plan *plan, const char *entry);
/* `why` is empty if the options simply left it out. */
void plan_not_tried(Plan *plan, const char *entry, const char *why);
/* Replaces its reasons unless `reasons` is NULL, and its text unless `text` is. */
void plan_change(Plan *plan, const char *entry, const Reasons *reasons, const char *text);
void plan_add(Plan *plan, const char *entry, const Reasons *reasons);
/* The list with all those changes. Frees what the plan holds. */
ExcludeList plan_apply(Plan *plan, const ExcludeList *list);

/* A file that lacks only its last line end is left alone, since editors save it so. */
void edit_end_if_changed(Edit *edit, const ExcludeList *old);
void edit_free(Edit *edit);
