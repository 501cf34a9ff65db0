# scripts/test runs every tests/unit/*_test.
if HAVE_CMOCKA
check_PROGRAMS += tests/unit/spec_test tests/unit/policy_test tests/unit/decide_test
tests_unit_spec_test_LDADD = common/libcommon.a $(CMOCKA_LIBS)
tests_unit_policy_test_LDADD = policy/libpolicy.a common/libcommon.a $(CONFUSE_LIBS) $(CMOCKA_LIBS)
tests_unit_decide_test_LDADD = $(tests_unit_policy_test_LDADD)
check_PROGRAMS += tests/unit/archive_test
tests_unit_archive_test_LDADD = job/libarchive.a $(ACL_LIBS) $(tests_unit_policy_test_LDADD)
check_PROGRAMS += tests/unit/raw_test
tests_unit_raw_test_LDADD = collector/libhandler.a common/libcommon.a $(CMOCKA_LIBS) -lpthread
check_PROGRAMS += tests/unit/readable_test
tests_unit_readable_test_LDADD = $(tests_reducer_stage_LDADD) $(CMOCKA_LIBS)
check_PROGRAMS += tests/unit/rankset_test
tests_unit_rankset_test_LDADD = common/libcommon.a $(CMOCKA_LIBS)
endif
