// The tests know the line numbers.
#include <array>
#include <cstdio>

namespace shapes {
struct Box {
    __attribute__((noinline)) Box(const char *label);
};

Box::Box(const char *label)
{
    std::puts(label);
}

template <typename T> __attribute__((noinline)) int count(const std::array<T, 3> *sides)
{
    return std::printf("%p\n", static_cast<const void *>(sides));
}
} // namespace shapes

int main()
{
    shapes::Box box("box");
    std::array<double, 3> sides;
    shapes::count(&sides);
}
