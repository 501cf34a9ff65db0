PKG_CHECK_MODULES([HDF5], [hdf5 >= 1.10.3], [],
    [AC_CHECK_HEADER([hdf5.h], [HDF5_LIBS=-lhdf5], [AC_MSG_ERROR([HDF5 1.10.3 or later is needed])])])
AC_CHECK_HEADER([libdeflate.h], [], [AC_MSG_ERROR([libdeflate is needed])])

dnl A distribution's shared HDF5 may load curl, TLS and Kerberos for its S3 driver: some thirty libraries,
dnl at every start of a command that schedulers run for each job. The static one brings only what is used.
AC_ARG_ENABLE([static-hdf5],
    [AS_HELP_STRING([--disable-static-hdf5], [link the shared HDF5 library even if there is a static one])])
AC_MSG_CHECKING([how to link HDF5])
saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $HDF5_CFLAGS"
AS_IF([test "$enable_static_hdf5" != no], [
    for filters in "-lz" "-lsz -lz"; do
        static_hdf5="-Wl,-Bstatic $HDF5_LIBS -Wl,-Bdynamic $filters -ldl"
        LIBS="$static_hdf5 -lm -pthread"
        AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <hdf5.h>]], [[return H5Fopen("", 0, 0) < 0;]])],
            [HDF5_LIBS=$static_hdf5; break])
    done])
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
AC_MSG_RESULT([$HDF5_LIBS])
AC_SUBST([DATABASE_LIBS], ["$HDF5_LIBS -ldeflate -lm -pthread"])
