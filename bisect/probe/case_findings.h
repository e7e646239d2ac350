/* Enters what became of a program's cases in the record of its unit. */
#pragma once

#include "bisect/probe/case_session.h"

/* Returns whether any case failed. */
bool case_findings_record(CaseSession *session);
