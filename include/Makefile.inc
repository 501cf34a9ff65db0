# The module goes as source, since a compiled one suits only the compiler that made it.
include_HEADERS = include/rankprof.h include/rankprof.f90
