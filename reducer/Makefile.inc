noinst_LIBRARIES += reducer/libreducer.a
reducer_libreducer_a_SOURCES = \
	reducer/build_id.c reducer/build_id.h \
	reducer/debug_info.c \
	reducer/debuginfod.c reducer/debuginfod.h \
	reducer/dwarf_function.c reducer/dwarf_function.h \
	reducer/elf_file.c reducer/elf_file.h \
	reducer/finder.c reducer/finder.h \
	reducer/fold.c \
	reducer/fold_idle.c reducer/fold_idle.h \
	reducer/fold_heap.c reducer/fold_heap.h \
	reducer/fold_ledgers.c reducer/fold_ledgers.h \
	reducer/fold_rank.c reducer/fold_rank.h \
	reducer/fold_wallclock.c reducer/fold_wallclock.h \
	reducer/inputs.c reducer/inputs.h \
	reducer/listener.c reducer/listener.h \
	reducer/lookup.c reducer/lookup.h \
	reducer/merge.c \
	reducer/names.c reducer/names.h \
	reducer/parallel.c reducer/parallel.h \
	reducer/plt.c \
	reducer/readable.c reducer/readable.h \
	reducer/reducer.h \
	reducer/roster.c reducer/roster.h \
	reducer/source.c reducer/source.h \
	reducer/source_file.c reducer/source_file.h \
	reducer/steps.c reducer/steps.h \
	reducer/symbols.c \
	reducer/translate.c reducer/translate.h \
	reducer/unpack.c reducer/unpack.h \
	reducer/unwind_tables.c \
	reducer/values.c reducer/values.h \
	reducer/witnesses.c reducer/witnesses.h
reducer_libreducer_a_CPPFLAGS = $(AM_CPPFLAGS) $(ELFUTILS_CFLAGS)
LINT_CPPFLAGS += $(ELFUTILS_CFLAGS)
