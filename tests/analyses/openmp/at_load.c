/* Opens a region while the loader holds its lock. */
int run(void);

__attribute__((constructor)) static void on_load(void)
{
    run();
}
