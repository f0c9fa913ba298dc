/* Functions that write known amounts. */
#include <fcntl.h>
#include <unistd.h>

static int sink;
static char block[1000];

static void large(void) { write(sink, block, 1000); }

static void small(void) { write(sink, block, 10); }

static void silent(void) {}

int main(void) {
    sink = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 3; i++)
        large();
    for (int i = 0; i < 5; i++)
        small();
    silent();
}
