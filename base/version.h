#pragma once

#define CTSBISECT_VERSION "0.2.0"
