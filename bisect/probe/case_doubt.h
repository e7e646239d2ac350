/* Applies the policy of doubt.h to test cases, many at a time. */
#pragma once

#include "bisect/probe/case_session.h"

/* Runs the doubted cases again until each is settled, or has been reopened because another case had
 * spoilt its process. Ends the session if the machine turns out to be at fault. */
void case_doubt_settle(CaseSession *session);
