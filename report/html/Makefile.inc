report_libreport_a_SOURCES += \
	report/html/analyses.c report/html/analyses.h \
	report/html/bands.h \
	report/html/chart.c report/html/chart.h \
	report/html/code.c report/html/code.h \
	report/html/element.c report/html/element.h \
	report/html/heat.c \
	report/html/html.c \
	report/html/metrics.c report/html/metrics.h \
	report/html/payload.c report/html/payload.h \
	report/html/ranks.c report/html/ranks.h \
	report/html/spread.c \
	report/html/step.c report/html/step.h

# The modules are joined into one by dropping their imports, so each comes after those that it imports, and no
# two declare the same name.
PAGE_JS = $(addprefix $(srcdir)/report/html/page/,units.js dom.js data.js tooltip.js chart.js heat.js \
	spread.js source.js calls.js inspector.js flame.js grid.js trees.js ranks.js findings.js summary.js \
	matrix.js series.js table.js analysis.js header.js address.js main.js)
PAGE_CSS = $(addprefix $(srcdir)/report/html/page/,theme.css page.css summary.css chart.css flame.css \
	grid.css inspector.css analysis.css)

report/html/joined.js: $(PAGE_JS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed '/^import .*;$$/d; /^import /,/;$$/d' $(PAGE_JS) >$@
report/html/joined.css: $(PAGE_CSS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $(PAGE_CSS) >$@

report/html/r-html.$(OBJEXT): report/html/joined.js report/html/joined.css
# An older ccache does not see what is embedded, and would bring back an earlier page.
report/html/r-html.$(OBJEXT): export CCACHE_DISABLE = 1

CLEANFILES += report/html/joined.js report/html/joined.css
EXTRA_DIST += report/html/page
