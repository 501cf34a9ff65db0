AC_ARG_WITH([slurm],
    [AS_HELP_STRING([--with-slurm@<:@=PREFIX@:>@], [build the Slurm plugin (default: if Slurm's headers are found)])],
    [], [with_slurm=check])
have_slurm=no
SLURM_BINDIR=/usr/bin
AS_CASE([$with_slurm], [/*], [SLURM_CPPFLAGS="-isystem $with_slurm/include" SLURM_BINDIR=$with_slurm/bin])
AS_IF([test "$with_slurm" != no], [
    saved_CPPFLAGS=$CPPFLAGS
    CPPFLAGS="$SLURM_CPPFLAGS $CPPFLAGS"
    AC_CHECK_HEADER([slurm/spank.h], [have_slurm=yes], [], [#include <stdint.h>])
    AC_CHECK_MEMBERS([slurm_conf_t.epilog_timeout], [], [], [#include <slurm/slurm.h>])
    CPPFLAGS=$saved_CPPFLAGS
    AS_IF([test "$have_slurm" = no && test "$with_slurm" != check],
        [AC_MSG_ERROR([slurm/spank.h was not found; give Slurm's prefix with --with-slurm=PREFIX])])
])
AC_SUBST([SLURM_CPPFLAGS])
AC_DEFINE_UNQUOTED([SLURM_BINDIR], ["$SLURM_BINDIR"], [Where Slurm's commands are.])
AM_CONDITIONAL([HAVE_SLURM], [test "$have_slurm" = yes])
