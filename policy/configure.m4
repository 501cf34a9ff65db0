PKG_CHECK_MODULES([CONFUSE], [libconfuse >= 3.2])
