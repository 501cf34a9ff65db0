/* Preloaded, it makes every file seem to lie on NFS. */
#include <linux/magic.h>
#include <sys/vfs.h>

int statfs(const char *, struct statfs *system)
{
    *system = (struct statfs){.f_type = NFS_SUPER_MAGIC};
    return 0;
}
