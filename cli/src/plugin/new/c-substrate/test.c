/* A program with four visits: one of main and three of step. */
static void step(void) {}

int main(void) {
    for (int i = 0; i < 3; i++)
        step();
}
