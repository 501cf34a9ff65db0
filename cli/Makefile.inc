bin_PROGRAMS += rankprof
rankprof_SOURCES = cli/main.c cli/cli.c cli/cli.h cli/progress.c cli/progress.h
rankprof_SOURCES += cli/opened.c cli/opened.h

# The subcommands, one a line: rankprof_SOURCES += cli/NAME.c
rankprof_SOURCES += cli/report.c
rankprof_SOURCES += cli/diff.c
rankprof_SOURCES += cli/export.c
rankprof_SOURCES += cli/run.c cli/context.h
rankprof_SOURCES += cli/reduce.c
rankprof_SOURCES += cli/resolve.c
rankprof_SOURCES += cli/pause.c
rankprof_SOURCES += cli/job.c
rankprof_SOURCES += cli/jobs.c
rankprof_SOURCES += cli/events.c
rankprof_SOURCES += cli/admit.c
rankprof_SOURCES += cli/doctor.c

# Each folder's library comes before those that it uses.
rankprof_LDADD =
# doctor/
rankprof_LDADD += doctor/libdoctor.a -ldl

# job/
rankprof_LDADD += job/libjob.a job/libarchive.a $(ACL_LIBS)

# report/
rankprof_LDADD += report/libreport.a $(REPORT_LIBS)

# reducer/
rankprof_LDADD += reducer/libreducer.a $(REDUCER_LIBS)

# database/
rankprof_LDADD += database/libdatabase.a $(DATABASE_LIBS)

# policy/
rankprof_LDADD += policy/libpolicy.a $(CONFUSE_LIBS)

rankprof_LDADD += common/libcommon.a -lpthread
