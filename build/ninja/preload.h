/* What the library inside ninja (preload.c) and ctsbisect (hook.c) agree on.
 *
 * The variable names a folder of named pipes. For each command, the library writes a number and the
 * command to the pipe of requests, each ended by a NUL byte. The answer is an exit status on a
 * line, in the pipe that has that number as its name. */
#pragma once

#define PRELOAD_FOLDER_VARIABLE "CTSBISECT_NINJA_PIPES"
#define PRELOAD_REQUESTS "requests"
