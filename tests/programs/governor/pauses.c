/* Switches recording through functions that are themselves measured. */
#include <stdio.h>
#include <string.h>

#include <scorep/SCOREP_User.h>

#include "../keep.h"

static volatile long sum;

KEEP void tiny(void) { sum++; }
KEEP void stop(void) { SCOREP_RECORDING_OFF(); sum++; }
KEEP void resume(void) { SCOREP_RECORDING_ON(); sum++; }

int main(void) {
    unsigned char code[48];
    memcpy(code, (void *)tiny, sizeof code);
    for (int round = 0; round < 3; round++) {
        tiny();
        stop();
        for (int i = 0; i < 1000000; i++) tiny();
        printf("%s ", memcmp(code, (void *)tiny, sizeof code) ? "patched" : "whole");
        resume();
        printf("%s\n", memcmp(code, (void *)tiny, sizeof code) ? "patched" : "whole");
    }
    tiny();
}
