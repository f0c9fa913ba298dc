/* Functions that are called far too often, beside some that are not. The argument picks the case. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../keep.h"

#define MANY 5000000
#define UNSEEN static inline __attribute__((always_inline, no_instrument_function))

static _Thread_local volatile long sum;

UNSEEN void spin(int rounds) { for (int i = 0; i < rounds; i++) sum += i; }

KEEP void tiny(void) { sum++; }
KEEP void late(void) { sum += 2; }
KEEP void rare(void) { sum += 3; }
KEEP void slow(void) { spin(20000); }
KEEP void nap(void) { usleep(200000); }
KEEP void after(void) { sum += 4; }

KEEP void step(void) {
    rare();
    slow();
    for (int i = 0; i < MANY / 100; i++) tiny();
}

KEEP void second_phase(void) { for (int i = 0; i < MANY; i++) late(); }

KEEP long fibonacci(int n) {
    long result = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    sum++;
    return result;
}

KEEP void descend(int depth, void (*at_bottom)(void)) {
    if (depth) descend(depth - 1, at_bottom); else at_bottom();
    sum++;
}

KEEP void *work(void *unused) {
    for (int i = 0; i < MANY; i++) tiny();
    after();
    return unused;
}

/* One thread is inside `sometimes`, and inside its callee, while another makes it go. */
static pthread_barrier_t meeting;
KEEP void waits(void) { pthread_barrier_wait(&meeting); pthread_barrier_wait(&meeting); }
KEEP void sometimes(int stays) {
    if (stays) { waits(); after(); }
    sum++;
}
KEEP void *sit(void *unused) { sometimes(1); nap(); return unused; }

UNSEEN int changed_bytes(void (*function)(void), const unsigned char *before, int size) {
    int count = 0;
    for (int i = 0; i < size; i++) count += ((const unsigned char *)function)[i] != before[i];
    return count;
}

int main(int argc, char **argv) {
    const char *what = argc > 1 ? argv[1] : "steps";
    unsigned char code[48];
    memcpy(code, (void *)tiny, sizeof code);
    pthread_t threads[4];
    if (!strcmp(what, "steps") || !strcmp(what, "phases")) {
        for (int i = 0; i < 100; i++) step();
        if (!strcmp(what, "phases")) { nap(); second_phase(); }
    } else if (!strcmp(what, "burst")) {
        for (int i = 0; i < 20000; i++) tiny();
    } else if (!strcmp(what, "recursion")) {
        sum += fibonacci(32);
    } else if (!strcmp(what, "deep")) {
        descend(150, second_phase);
    } else if (!strcmp(what, "threads")) {
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, NULL);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    } else if (!strcmp(what, "running")) {
        pthread_barrier_init(&meeting, NULL, 2);
        pthread_create(&threads[0], NULL, sit, NULL);
        pthread_barrier_wait(&meeting);
        for (int i = 0; i < MANY; i++) sometimes(0);
        pthread_barrier_wait(&meeting);
        pthread_join(threads[0], NULL);
    }
    after();
    if (getenv("SHOW_PATCHES")) printf("%d\n", changed_bytes(tiny, code, sizeof code));
    else printf("%ld\n", sum);
}
