/* Where Score-P remembers a translation unit's file. Tactus reads neither variable. */

#ifndef SCOREP_USER_VARIABLES_H
#define SCOREP_USER_VARIABLES_H

#include <stddef.h>

#include <scorep/SCOREP_PublicTypes.h>

#ifdef __GNUC__
#define SCOREP_USER_MAYBE_UNUSED __attribute__((unused))
#else
#define SCOREP_USER_MAYBE_UNUSED
#endif

static SCOREP_SourceFileHandle SCOREP_User_LastFileHandle SCOREP_USER_MAYBE_UNUSED;
static const char *SCOREP_User_LastFileName SCOREP_USER_MAYBE_UNUSED;

#endif
