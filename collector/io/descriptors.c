#include "collector/io/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define BLOCK_SIZE 256
#define BLOCK_COUNT 4096

/* A descriptor can be closed and its number reused where no wrapper sees either. So the kernel is asked again
 * when another call path uses it, and after this long. */
#define TRUSTED_NS 1000000

static struct descriptor *blocks[BLOCK_COUNT];
static int end;

struct descriptor *descriptors_at(int fd)
{
    unsigned number = (unsigned)fd / BLOCK_SIZE;
    struct descriptor *block = number < BLOCK_COUNT ? LOAD(&blocks[number]) : nullptr;
    return block ? &block[(unsigned)fd % BLOCK_SIZE] : nullptr;
}

int descriptors_end(void)
{
    return LOAD(&end);
}

static struct descriptor *add(int fd)
{
    if (fd >= BLOCK_SIZE * BLOCK_COUNT)
        return nullptr;
    if (!descriptors_at(fd)) {
        struct descriptor *none = nullptr;
        struct descriptor *block = sys_map(BLOCK_SIZE * sizeof *block, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        if (block && !REPLACE(&blocks[fd / BLOCK_SIZE], &none, block))
            SYS(munmap, block, BLOCK_SIZE * sizeof *block);
    }
    RAISE_TO (&end, fd + 1)
        ;
    return descriptors_at(fd);
}

void descriptors_forget(int fd)
{
    struct descriptor *descriptor = descriptors_at(fd);
    if (descriptor)
        STORE(&descriptor->state, DESCRIPTOR_UNKNOWN);
}

void descriptors_forget_range(unsigned first, unsigned last)
{
    for (unsigned fd = first; fd <= last && fd < (unsigned)descriptors_end(); fd++)
        descriptors_forget((int)fd);
}

struct facts {
    uint64_t identity;
    unsigned mode; /* 0 if the descriptor is not open */
    bool is_deleted;
};

/* On a parallel file system fstat asks the servers for the size, which this does not. */
static struct facts examine(int fd)
{
    union {
        struct statx new;
        struct stat old;
    } status = {};
    long result =
        SYS(statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO | STATX_NLINK, &status);
    if (result == 0)
        return (struct facts){status.new.stx_ino ^ (uint64_t)status.new.stx_dev_minor << 40 ^
                                  (uint64_t)status.new.stx_dev_major << 52,
                              status.new.stx_mode, !status.new.stx_nlink};
    if (result == -EBADF || SYS(fstat, fd, &status) < 0)
        return (struct facts){};
    return (struct facts){status.old.st_ino ^ status.old.st_dev << 40, status.old.st_mode,
                          !status.old.st_nlink};
}

/* Returns a name to give back, or nullptr when the descriptor is no file. */
static struct name *name_of(int fd, struct facts facts)
{
    struct name *name = S_ISREG(facts.mode) || S_ISDIR(facts.mode) ? names_borrow() : nullptr;
    if (name && names_of_descriptor(name, fd, S_ISDIR(facts.mode), facts.is_deleted))
        return name;
    names_return(name);
    return nullptr;
}

static uint64_t witness(uintptr_t address)
{
    return UINT64_C(1) << (address * UINT64_C(0x9e3779b97f4a7c15) >> 58);
}

/* Sockets are spared the search for their call paths. */
static uint64_t witness_of(struct call *call, bool is_file)
{
    return witness(is_file ? (uintptr_t)call_amounts(call) : call->frame[1]);
}

static bool identify(struct call *call, int fd, struct facts facts, struct file *file)
{
    struct name *name = name_of(fd, facts);
    /* The program's output stays its own when MPI is the first to print. */
    bool is_file = name && (fd <= 2 || !call_is_mpi_own(call, name->text));
    if (is_file)
        *file = files_find(name, FILES_OPENED);
    names_return(name);
    /* The child of a vfork has its parent's memory, but descriptors of its own. */
    struct descriptor *descriptor = facts.mode && process_is_measured() ? add(fd) : nullptr;
    if (descriptor) {
        if (is_file)
            descriptor->file = *file;
        descriptor->identity = facts.identity;
        descriptor->checked = stopwatch_now();
        descriptor->witnesses = witness_of(call, is_file);
        STORE(&descriptor->state, is_file ? DESCRIPTOR_FILE : DESCRIPTOR_OTHER);
    }
    return is_file;
}

static bool recall(const struct descriptor *descriptor, bool is_file, struct file *file)
{
    /* A promotion by another thread clears this last. */
    uint64_t grouped = LOAD(&descriptor->file.grouped);
    *file = descriptor->file;
    file->grouped = grouped;
    return is_file;
}

__attribute__((noinline)) static bool ask_kernel(struct call *call, int fd, struct file *file)
{
    if (fd < 0)
        return false;
    struct facts facts = examine(fd);
    struct descriptor *descriptor = descriptors_at(fd);
    unsigned state = descriptor ? LOAD(&descriptor->state) : DESCRIPTOR_UNKNOWN;
    if (state == DESCRIPTOR_UNKNOWN || !facts.mode || facts.identity != descriptor->identity)
        return identify(call, fd, facts, file);
    descriptor->checked = stopwatch_now();
    descriptor->witnesses |= witness_of(call, state == DESCRIPTOR_FILE);
    return recall(descriptor, state == DESCRIPTOR_FILE, file);
}

bool descriptors_find(struct call *call, int fd, struct file *file)
{
    if (!call->thread)
        return false;
    struct descriptor *descriptor = descriptors_at(fd);
    unsigned state = descriptor ? LOAD(&descriptor->state) : DESCRIPTOR_UNKNOWN;
    if (state == DESCRIPTOR_UNKNOWN ||
        !(descriptor->witnesses & witness_of(call, state == DESCRIPTOR_FILE)) ||
        stopwatch_between(descriptor->checked, call->start) > TRUSTED_NS)
        return ask_kernel(call, fd, file);
    return recall(descriptor, state == DESCRIPTOR_FILE, file);
}

__attribute__((noinline)) static void promote(int fd, struct file *file)
{
    struct name *name = name_of(fd, examine(fd));
    if (name)
        files_promote(name, file);
    names_return(name);
    struct descriptor *descriptor = descriptors_at(fd);
    if (descriptor && !file->grouped && process_is_measured()) {
        descriptor->file.amounts = file->amounts;
        descriptor->file.pattern = file->pattern;
        STORE(&descriptor->file.grouped, 0);
    }
}

void descriptors_count_found(struct call *call, int fd, struct file *file, const struct effect *effect)
{
    if (call_count(call, file, effect))
        promote(fd, file);
}

__attribute__((flatten)) bool descriptors_count(struct call *call, int fd, const struct effect *effect)
{
    struct file file;
    if (!descriptors_find(call, fd, &file))
        return false;
    descriptors_count_found(call, fd, &file, effect);
    return true;
}

void descriptors_count_open(struct call *call, int fd, int folder_fd, const char *path)
{
    descriptors_forget(fd);
    if (fd >= 0)
        descriptors_count(call, fd, METADATA);
    else
        call_count_path(call, folder_fd, path, true, false);
}
