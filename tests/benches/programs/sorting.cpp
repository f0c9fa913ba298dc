// Templates, virtual calls, containers and std::sort with comparisons that are not inlined: sorting ROUNDS
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

template <typename T, int N> struct Point {
    T at[N];
    __attribute__((noinline)) T norm() const {
        T sum = 0;
        for (T one : at) sum += one * one;
        return sum;
    }
};

struct Shape {
    virtual ~Shape() = default;
    virtual double size() const = 0;
};

template <int N> struct Ball : Shape {
    Point<double, N> centre;
    explicit Ball(std::mt19937 &random) { std::generate(centre.at, centre.at + N, std::ref(random)); }
    double size() const override { return centre.norm() / N; }
};

using Shapes = std::vector<std::unique_ptr<Shape>>;

template <int N> std::unique_ptr<Shape> make(int kind, std::mt19937 &random) {
    if constexpr (N > 1)
        if (kind != N - 1) return make<N - 1>(kind, random);
    return std::make_unique<Ball<N>>(random);
}

__attribute__((noinline)) Shapes create(int count, std::mt19937 &random) {
    Shapes shapes;
    for (int i = 0; i < count; i++) shapes.push_back(make<6>(random() % 6, random));
    return shapes;
}

__attribute__((noinline)) void arrange(Shapes &shapes) {
    std::function<bool(const Shapes::value_type &, const Shapes::value_type &)> smaller =
        [](const auto &one, const auto &other) { return one->size() < other->size(); };
    std::sort(shapes.begin(), shapes.end(), smaller);
}

__attribute__((noinline)) size_t classify(const Shapes &shapes) {
    std::map<std::string, int> classes;
    for (const auto &shape : shapes) classes[std::to_string(long(shape->size() / 1e16))]++;
    return classes.size();
}

int main(int, char **argv) {
    std::mt19937 random(1);
    size_t classes = 0;
    for (int round = std::atoi(argv[1]); round > 0; round--) {
        Shapes shapes = create(20000, random);
        arrange(shapes);
        classes += classify(shapes);
    }
    std::printf("%zu\n", classes);
}
