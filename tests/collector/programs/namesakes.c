/* Old codes have variables by the names of POSIX functions, which then replace libc's for everyone. */

#define NAMESAKE(name) __attribute__((visibility("default"))) int namesake_##name __asm__(#name) = 1

NAMESAKE(access);
NAMESAKE(basename);
NAMESAKE(close);
NAMESAKE(fnmatch);
NAMESAKE(getauxval);
NAMESAKE(getpid);
NAMESAKE(mkdir);
NAMESAKE(mmap);
NAMESAKE(on_exit);
NAMESAKE(open);
NAMESAKE(pause);
NAMESAKE(read);
NAMESAKE(setenv);
NAMESAKE(time);
NAMESAKE(timer_create);
NAMESAKE(uname);
