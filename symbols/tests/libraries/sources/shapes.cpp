// The tests know the line numbers.
#include <cstdio>

namespace shapes {
struct Box {
    Box(int side);
    int side;
};

Box::Box(int side)
    : side(side)
{
    std::puts("made");
}

__attribute__((target_clones("avx2", "default"))) int grow(int side) { return side + 1; }

int volume(int n)
{
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += grow(i);
    return sum;
}
} // namespace shapes
