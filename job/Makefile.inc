noinst_LIBRARIES += job/libarchive.a
job_libarchive_a_SOURCES = \
	job/archive.c job/archive.h \
	job/archive_format.c job/archive_format.h \
	job/archive_read.c \
	job/readers.c job/readers.h

noinst_LIBRARIES += job/libjob.a
job_libjob_a_SOURCES = \
	job/array.c job/array.h \
	job/begin.c \
	job/describe.c job/describe.h \
	job/end.c \
	job/event_plans.c job/event_plans.h \
	job/exchange.c job/exchange.h \
	job/find.c job/find.h \
	job/finish.c job/finish.h \
	job/folder.c job/folder.h \
	job/instructions.c job/instructions.h \
	job/launch.c job/launch.h \
	job/lease.c job/lease.h \
	job/locate.c job/locate.h \
	job/order.c job/order.h \
	job/paranoid.c job/paranoid.h \
	job/pbs.c job/pbs.h \
	job/private.c job/private.h \
	job/publish.c \
	job/reduce.c \
	job/reports.c job/reports.h \
	job/scheduler.c job/scheduler.h \
	job/spool.c job/spool.h \
	job/standalone.c job/standalone.h \
	job/standalone_steer.c \
	job/steer.c \
	job/submit.c \
	job/user.c job/user.h \
	job/job.h
