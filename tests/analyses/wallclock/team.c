/* Leaves OpenMP's workers idle while the first thread sleeps. */
#include <unistd.h>

int main(void)
{
    int threads = 0;
#pragma omp parallel num_threads(4) reduction(+ : threads)
    threads++;
    return usleep(300000) != 0 || threads != 4;
}
