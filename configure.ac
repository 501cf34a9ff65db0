AC_PREREQ([2.69])
AC_INIT([rankprof], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if __GNUC__ < 16 && __clang_major__ < 22
#error too old
#endif]])], [], [AC_MSG_ERROR([rankprof is written in C23 and needs GCC 16 or clang 22; name one with CC=])])
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AC_CANONICAL_HOST
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

m4_include([policy/configure.m4])
m4_include([spank/configure.m4])
m4_include([job/configure.m4])
m4_include([collector/configure.m4])
m4_include([events/configure.m4])

m4_include([database/configure.m4])
m4_include([reducer/configure.m4])
m4_include([report/configure.m4])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
