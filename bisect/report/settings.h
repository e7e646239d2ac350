/* The options that ask for reports. */
#pragma once

typedef struct {
    char *json, *junit, *markdown, *html, *github, *lit_env; /* a file, or "-" */
    char *baseline;
} ReportSettings;
