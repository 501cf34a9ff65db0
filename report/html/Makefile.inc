report_libreport_a_SOURCES += \
	report/html/bands.h \
	report/html/code.c report/html/code.h \
	report/html/heat.c \
	report/html/html.c \
	report/html/payload.c report/html/payload.h \
	report/html/ranks.c report/html/ranks.h \
	report/html/spread.c \
	report/html/step.c report/html/step.h

# The modules are joined into one by dropping their imports, so each comes after those that it imports, and no
# two declare the same name.
PAGE_JS = $(addprefix $(srcdir)/report/html/page/,units.js dom.js data.js tooltip.js chart.js heat.js \
	spread.js source.js calls.js inspector.js flame.js grid.js trees.js ranks.js summary.js header.js main.js)
PAGE_CSS = $(addprefix $(srcdir)/report/html/page/,theme.css page.css summary.css chart.css flame.css \
	grid.css inspector.css)

report/html/joined.js: $(PAGE_JS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed '/^import .*;$$/d; /^import /,/;$$/d' $(PAGE_JS) >$@
report/html/joined.css: $(PAGE_CSS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $(PAGE_CSS) >$@

report/html/r-html.$(OBJEXT): report/html/joined.js report/html/joined.css

CLEANFILES += report/html/joined.js report/html/joined.css
EXTRA_DIST += report/html/page
