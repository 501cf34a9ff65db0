pbshookdir = $(pkgdatadir)/pbs
dist_pbshook_DATA = pbs-hook/shared.py pbs-hook/server.py pbs-hook/mom_job.py pbs-hook/site_epilogue.py \
	pbs-hook/mom.py pbs-hook/client.py pbs-hook/reach.py pbs-hook/spawned.py
dist_pbshook_SCRIPTS = pbs-hook/pbs-rsh

bin_SCRIPTS = rankprof-pbs
CLEANFILES += rankprof-pbs
EXTRA_DIST += pbs-hook/rankprof-pbs.py

rankprof-pbs: pbs-hook/rankprof-pbs.py Makefile
	$(AM_V_GEN)sed -e 's|@bindir[@]|$(bindir)|' -e 's|@hookdir[@]|$(pbshookdir)|' \
		-e 's|@sysconfdir[@]|$(sysconfdir)|' $(srcdir)/pbs-hook/rankprof-pbs.py >$@ && chmod +x $@
