#include <cstdio>

volatile int one = 1;

struct Counter {
    int count;
    __attribute__((noinline)) Counter();
};

Counter::Counter() : count(one) {}

template <class T> __attribute__((noinline)) T twice(T value) { return 2 * value; }

int main() { std::printf("%ld\n", Counter().count + twice<int>(one) + twice<long>(2 * one)); }
