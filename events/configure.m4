AC_ARG_WITH([papi],
    [AS_HELP_STRING([--with-papi@<:@=PREFIX@:>@],
        [know PAPI's presets and native events (default: if PAPI is found)])],
    [], [with_papi=check])
have_papi=no
AS_CASE([$with_papi],
    [/*], [PAPI_CFLAGS="-isystem $with_papi/include" PAPI_LIBS="-L$with_papi/lib -Wl,-rpath,$with_papi/lib -lpapi"],
    [no], [],
    [PKG_CHECK_MODULES([PAPI], [papi], [], [PAPI_LIBS=-lpapi])])
AS_IF([test "$with_papi" != no], [
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$PAPI_CFLAGS $CPPFLAGS"
    AC_MSG_CHECKING([for PAPI and libpfm])
    dnl PAPI either holds libpfm or is linked with it.
    for pfm in "" -lpfm; do
        LIBS="$PAPI_LIBS $pfm $saved_LIBS"
        AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <papi.h>
#include <perfmon/pfmlib_perf_event.h>]], [[return PAPI_is_initialized() + pfm_initialize();]])],
            [have_papi=yes PAPI_LIBS="$PAPI_LIBS $pfm"; break])
    done
    AC_MSG_RESULT([$have_papi])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    AS_IF([test "$have_papi" = no && test "$with_papi" != check],
        [AC_MSG_ERROR([PAPI or libpfm's headers were not found; give PAPI's prefix with --with-papi=PREFIX])])
])
AM_CONDITIONAL([HAVE_PAPI], [test "$have_papi" = yes])
