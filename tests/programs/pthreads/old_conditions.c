/* The first condition variables of glibc are a pointer, and the new functions would overrun one. */
#include <pthread.h>
#include <stdio.h>

__asm__(".symver pthread_cond_init, pthread_cond_init@GLIBC_2.2.5");

int main(void) {
    union {
        pthread_cond_t condition;
        long words[6];
    } old = {.words = {0, 7}};
    pthread_cond_init(&old.condition, NULL);
    printf("%ld\n", old.words[1]);
}
