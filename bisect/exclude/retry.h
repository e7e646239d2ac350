/* The run behind `exclude`: every configuration's categories, but for the entries that stay. */
#pragma once

#include "bisect/engine/run.h"

/* Its context is the ExcludeFiles. */
Inquiry retry_entries;
