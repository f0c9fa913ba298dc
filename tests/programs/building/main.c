#include <stdio.h>

int work(int n);

int main(void)
{
    printf("%d\n", work(1) + work(2));
    return 0;
}
