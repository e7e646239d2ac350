/* `commits --suspects`: the ranking that a hunt would start from, with no probe. */
#pragma once

#include "bisect/regression/request.h"

/* Ranks the range for each of the request's findings. `source` is a folder of the repository, for
 * when --repo is not given. Returns NULL for bad input. */
Result *list_suspects(const HuntRequest *request, const char *source, Error *error);
