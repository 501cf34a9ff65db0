/* Runs in the signal handler. */
#include "collector/module_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "collector/arena.h"

#define SEGMENT_MAX 64

/* A module's record, with room for its path. */
union file {
    struct raw_file_module record;
    uint64_t words[(sizeof(struct raw_file_module) + RAW_PATH_SIZE) / 8];
};

static uint64_t hash_words(const uint64_t *words, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash | 1;
}

uint64_t module_file_fingerprint(uintptr_t start, bool is_mapped)
{
    uint64_t words[128];
    if (is_mapped)
        return hash_words((const uint64_t *)start, ARRAY_SIZE(words));
    return sys_peek(words, start, sizeof words) ? hash_words(words, ARRAY_SIZE(words)) : 0;
}

static void read_build_id(struct raw_file_module *record, uintptr_t start, const Elf64_Phdr *segment)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    struct {
        Elf64_Nhdr header;
        char name[4];
    } note;
    for (size_t offset = 0;
         offset + sizeof note <= segment->p_filesz && sys_peek(&note, start + offset, sizeof note);) {
        offset += roundup(sizeof note.header + note.header.n_namesz, alignment);
        if (note.header.n_type == NT_GNU_BUILD_ID && memcmp(note.name, "GNU", 4) == 0 &&
            note.header.n_descsz <= RAW_BUILD_ID_MAX &&
            sys_peek(record->build_id, start + offset, note.header.n_descsz))
            record->build_id_size = note.header.n_descsz;
        offset += roundup((size_t)note.header.n_descsz, alignment);
    }
}

/* Returns where the first segment's mapping ends, or 0 when there is no ELF header at module->start. */
static uintptr_t read_segments(struct module *module, struct raw_file_module *record)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[SEGMENT_MAX];
    if (!sys_peek(&header, module->start, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phnum > SEGMENT_MAX ||
        !sys_peek(segments, module->start + header.e_phoff, header.e_phnum * sizeof *segments))
        return 0;

    uintptr_t first_end = 0;
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        uintptr_t start = module->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->unwind_index = start;
        if (segment->p_type == PT_NOTE)
            read_build_id(record, start, segment);
        if (segment->p_type != PT_LOAD)
            continue;
        first_end = first_end ? first_end : roundup(end, sys_page_size);
        module->end = end;
        if (segment->p_flags & PF_X) {
            module->code_start = module->code_end ? module->code_start : start;
            module->code_end = end;
        }
    }
    return first_end;
}

static void peek_text(char *text, uintptr_t source, size_t size)
{
    size_t first = MIN(size - 1, SYS_PAGE - source % SYS_PAGE);
    text[first] = text[size - 1] = '\0';
    if (!sys_peek(text, source, first))
        text[0] = '\0';
    else if (strlen(text) == first)
        sys_peek(text + first, source + first, size - 1 - first);
}

static char *append_hexadecimal(char *text, uintptr_t number)
{
    if (number >= 16)
        text = append_hexadecimal(text, number / 16);
    *text = "0123456789abcdef"[number % 16];
    return text + 1;
}

static bool read_link(char *path, const char *link)
{
    static const char deleted[] = " (deleted)";
    long length = SYS(readlinkat, AT_FDCWD, link, path, RAW_PATH_SIZE - 1), suffix = sizeof deleted - 1;
    if (length <= 0)
        return false;
    if (length > suffix && memcmp(path + length - suffix, deleted, suffix) == 0)
        length -= suffix;
    path[length] = '\0';
    return true;
}

/* The loader has no name for the program, and keeps relative ones from before a chdir. */
static void find_path(char *path, const struct link_map *entry, uintptr_t start, uintptr_t first_end)
{
    static const char vdso_name[] = "linux-vdso.so", vdso[] = "[vdso]", folder[] = "/proc/self/map_files/";
    peek_text(path, (uintptr_t)entry->l_name, RAW_PATH_SIZE);
    if (path[0] == '/')
        return;
    if (memcmp(path, vdso_name, sizeof vdso_name - 1) == 0) {
        memcpy(path, vdso, sizeof vdso);
        return;
    }
    char link[64];
    memcpy(link, folder, sizeof folder);
    char *end = append_hexadecimal(link + sizeof folder - 1, start);
    *end++ = '-';
    *append_hexadecimal(end, first_end) = '\0';
    /* /proc/self is the first thread's, and is empty once that has exited. */
    if (!read_link(path, link) && !path[0] && !read_link(path, "/proc/self/exe"))
        read_link(path, "/proc/thread-self/exe");
}

/* Every process of the rank that loads the same file finds the same record. */
static uint32_t enter_in_arena(union file *file)
{
    size_t size = offsetof(struct raw_file_module, path) + strlen(file->record.path) + 1;
    memset((char *)file + size, 0, -size % 8);
    struct raw_file_node *node =
        arena_node(&arena.header->modules, hash_words(file->words, howmany(size, 8)), ARENA_BOOKS);
    uint32_t link = node ? LOAD(&node->link) : 0;
    if (!node || link)
        return link;
    void *record = arena_at(arena_allocate(roundup(size, 8), RAW_RECORD_ALIGNMENT), size);
    if (!record)
        return 0;
    memcpy(record, file, size);
    return REPLACE(&node->link, &link, arena_link(record)) ? arena_link(record) : link;
}

bool module_file_describe(struct module *module, uintptr_t start, const struct link_map *entry)
{
    union file file;
    memset(&file, 0, sizeof file.record);
    *module = (struct module){.start = start, .bias = entry->l_addr};
    module->fingerprint = module_file_fingerprint(start, false);
    uintptr_t first_end = read_segments(module, &file.record);
    if (!first_end || (module->end - module->bias) >> RAW_ADDRESS_BITS)
        return false;

    find_path(file.record.path, entry, start, first_end);
    struct stat status = {};
    if (!file.record.build_id_size && SYS(newfstatat, AT_FDCWD, file.record.path, &status, 0) == 0) {
        file.record.file_size = (uint64_t)status.st_size;
        file.record.file_mtime = sys_nanoseconds(status.st_mtim);
    }
    module->activity = activity_of_module(file.record.path);
    module->is_ours = activity_is_ours(file.record.path);
    module->record = enter_in_arena(&file);
    return true;
}
