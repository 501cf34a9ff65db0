/* A library with a getline of its own, as in Kernighan and Ritchie, and a program that calls it. */
int own_getline(char *line, int limit, long junk) __asm__("getline");

#ifdef LIBRARY
int own_getline(char *line, int limit, long junk)
{
    return *line + limit + (int)junk;
}
#else
int main(void)
{
    return own_getline((char[]){1}, 2, 8) != 11;
}
#endif
