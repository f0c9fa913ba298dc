/* A function stops recording and then calls itself often enough for its hooks to be patched out. */
#include <unistd.h>

#include <scorep/SCOREP_User.h>

#include "../keep.h"

static volatile long sum;

KEEP void again(int calls) {
    if (calls) SCOREP_RECORDING_OFF();
    for (int i = 0; i < calls; i++) again(0);
    sum++;
}

int main(void) {
    again(1000000);
    SCOREP_RECORDING_ON();
    usleep(100000);
}
