/* A function with a long name, and one that takes next to no time. */
#include <unistd.h>

void a_function_whose_name_is_far_too_long_for_the_room_that_a_narrow_terminal_has(void)
{
    usleep(300000);
}

void brief(void)
{
}

int main(void)
{
    a_function_whose_name_is_far_too_long_for_the_room_that_a_narrow_terminal_has();
    brief();
}
