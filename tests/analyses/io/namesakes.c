/* A library that has its own uses for names of the C library, and a program that calls it. */
int own_getline(char *line, int limit, long junk) __asm__("getline");
double own_truncate(double number, long digits) __asm__("truncate");
int count_up(void);

#ifdef LIBRARY
int own_stat __asm__("stat"), own_access __asm__("access");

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
    return ++own_stat + ++own_access;
}
#else
int main(void)
{
    return own_getline((char[]){1}, 2, 8) != 11 || own_truncate(0.5, 2) != 2.5 || count_up() != 2;
}
#endif
