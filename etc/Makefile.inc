# Examples only: an upgrade never touches the site's own files.
examplesdir = $(pkgdatadir)/etc
dist_examples_DATA = etc/rankprof.conf etc/presets.conf etc/counters.conf
examples_DATA = etc/plugstack.conf
CLEANFILES += etc/plugstack.conf
EXTRA_DIST += etc/plugstack.conf.in

etc/plugstack.conf: etc/plugstack.conf.in Makefile
	$(AM_V_GEN)$(MKDIR_P) etc && sed -e 's|@pkglibdir[@]|$(pkglibdir)|' -e 's|@sysconfdir[@]|$(sysconfdir)|' \
		$(srcdir)/etc/plugstack.conf.in >$@
