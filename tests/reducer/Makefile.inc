check_PROGRAMS += tests/reducer/stage tests/reducer/make_raw
tests_reducer_stage_LDADD = reducer/libreducer.a database/libdatabase.a common/libcommon.a \
	$(REDUCER_LIBS) $(DATABASE_LIBS)
tests_reducer_make_raw_SOURCES = tests/reducer/make_raw.c tests/reducer/raw_writer.c tests/reducer/raw_writer.h
tests_reducer_make_raw_LDADD = database/libdatabase.a $(REPORT_LIBS)
