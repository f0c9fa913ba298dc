#include <stdio.h>

int work(void);
static volatile int four = 4;

__attribute__((noinline)) static int helper(void) { return four; }

int main(void) {
    int sum = helper();
    printf("%d\n", sum + work());
    return 0;
}
