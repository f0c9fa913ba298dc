/* Short names for the tests' annotations. */
#include <scorep/SCOREP_User.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define BEGIN(name) SCOREP_USER_REGION_BY_NAME_BEGIN(name, SCOREP_USER_REGION_TYPE_COMMON)
#define END(name) SCOREP_USER_REGION_BY_NAME_END(name)
#define CASE(name) if (!strcmp(argv[argc - 1], name))

KEEP void work(void) { __asm__ volatile(""); }
