#include "header.h"

KEPT static int leaf(void) { return 2 * one; }

KEPT static int helper(void) {
    int sum = from_header();
    return sum + leaf();
}

KEPT int work(void) { return helper() * one; }
