/* Decides what a report says about a result. */
#pragma once

#include "bisect/report/document.h"
#include "bisect/result/query.h"

Document outline_result(const Result *result, const Detail *detail);

/* Its parts. Each adds its sections, if the result has anything for them. */
void outline_headline(Document *document, const Result *result);
void outline_cause(Document *document, const Result *result, const Cause *cause,
                   const Detail *detail);
void outline_exclude_list(Document *document, const Result *result, const Detail *detail);
/* The cases that are news; and those that are known, with the filters that skip them. */
void outline_case_news(Document *document, const Result *result, const Detail *detail);
void outline_known_cases(Document *document, const Result *result, const Detail *detail);
void outline_files(Document *document, const Result *result);
void outline_environment(Document *document, const Result *result);
