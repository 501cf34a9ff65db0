# scripts/test runs every tests/unit/*_test.
if HAVE_CMOCKA
check_PROGRAMS += tests/unit/rankset_test
tests_unit_rankset_test_LDADD = common/libcommon.a $(CMOCKA_LIBS)
endif
