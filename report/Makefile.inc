noinst_LIBRARIES += report/libreport.a
report_libreport_a_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)
report_libreport_a_SHORTNAME = r
report_libreport_a_SOURCES = \
	report/choice.c report/choice.h \
	report/format.c report/format.h \
	report/formats/csv.c \
	report/formats/gcc.c \
	report/formats/json.c \
	report/formats/text.c \
	report/formats/xml.c \
	report/markup.c report/markup.h \
	report/page.c report/page.h \
	report/pool.c report/pool.h \
	report/report.h \
	report/table.c report/table.h \
	report/units.c report/units.h

REPORT_LIBS = $(JANSSON_LIBS) $(ZLIB_LIBS) -lm
LINT_CPPFLAGS += $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)
