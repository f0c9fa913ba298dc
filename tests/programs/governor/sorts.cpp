// Uses the standard library, which calls back.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "../keep.h"

namespace app {
KEEP bool before(int one, int other) { return one < other; }
KEEP int arrange(std::vector<int> &values, const char *) {
    std::sort(values.begin(), values.end(), before);
    return values[0];
}
}

int main() {
    std::vector<int> values{3, 1, 2};
    std::printf("%d\n", app::arrange(values, ""));
}
