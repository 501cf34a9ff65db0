check_PROGRAMS += tests/viewer/make_profile
tests_viewer_make_profile_SOURCES = tests/viewer/make_profile.c tests/viewer/made_up.c tests/viewer/made_up.h
tests_viewer_make_profile_LDADD = database/libdatabase.a common/libcommon.a $(DATABASE_LIBS)
EXTRA_DIST += .npmrc package.json package-lock.json
