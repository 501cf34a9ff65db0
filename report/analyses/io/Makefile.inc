report_libreport_a_SOURCES += \
	report/analyses/io/books.c report/analyses/io/books.h \
	report/analyses/io/io.c report/analyses/io/io.h \
	report/analyses/io/metadata_storm.c \
	report/analyses/io/sites.c report/analyses/io/sites.h \
	report/analyses/io/slow_io.c \
	report/analyses/io/suspect.c report/analyses/io/suspect.h \
	report/analyses/io/tiny.c \
	report/analyses/io/view_files.c \
	report/analyses/io/view_sites.c
