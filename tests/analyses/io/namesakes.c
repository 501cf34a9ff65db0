/* A library that has its own uses for names of the C library, and a program that calls it. */

// clang-format off
#define VARIABLES(X)                                                                                         \
    X(stat) X(lstat) X(fstat) X(access) X(sync) X(send) X(recv) X(accept) X(connect) X(remove) X(rename)     \
    X(pause) X(sleep) X(poll) X(select) X(wait) X(system) X(unlink) X(rewind) X(flock) X(splice)             \
    X(basename) X(getpid) X(uname)
// clang-format on

int own_getline(char *line, int limit, long junk) __asm__("getline");
double own_truncate(double number, long digits) __asm__("truncate");
int count_up(void);

#ifdef LIBRARY
#define DEFINE(name) int own_##name __asm__(#name);
VARIABLES(DEFINE)

int own_getline(char *line, int limit, long junk)
{
    return *line + limit + (int)junk;
}

double own_truncate(double number, long digits)
{
    return number + (double)digits;
}

int count_up(void)
{
#define IS_OURS(name) ++own_##name == 1 &&
    return VARIABLES(IS_OURS) true;
}
#else
int main(void)
{
    return own_getline((char[]){1}, 2, 8) != 11 || own_truncate(0.5, 2) != 2.5 || !count_up();
}
#endif
