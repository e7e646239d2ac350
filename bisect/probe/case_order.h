/* Finds the earlier case after which another one fails. */
#pragma once

#include "bisect/probe/case_session.h"

/* `victim` failed after other cases in one process, and passed without them. If that repeats, the
 * case that does the damage is settled as failed, and the rest of that process is reopened. Returns
 * false if the order has nothing to do with it. */
bool case_order_explain(CaseSession *session, Case *victim);
