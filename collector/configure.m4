dnl Only libunwind's headers are needed here: the collector loads the library privately at run time.
PKG_CHECK_MODULES([UNWIND], [libunwind-generic])
