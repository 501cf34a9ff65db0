#include "job/readers.h"

#include <acl/libacl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"

static bool names_group(acl_entry_t entry, gid_t gid)
{
    acl_tag_t tag;
    gid_t *named = !acl_get_tag_type(entry, &tag) && tag == ACL_GROUP ? acl_get_qualifier(entry) : nullptr;
    bool same = named && *named == gid;
    if (named)
        acl_free(named);
    return same;
}

static int add_reader(acl_t *list, gid_t gid, bool is_folder)
{
    acl_entry_t entry;
    int found = acl_get_entry(*list, ACL_FIRST_ENTRY, &entry);
    while (found == 1 && !names_group(entry, gid))
        found = acl_get_entry(*list, ACL_NEXT_ENTRY, &entry);
    if (found != 1 && (acl_create_entry(list, &entry) || acl_set_tag_type(entry, ACL_GROUP) ||
                       acl_set_qualifier(entry, &gid)))
        return -1;
    acl_permset_t rights;
    return acl_get_permset(entry, &rights) || acl_add_perm(rights, ACL_READ) ||
                   (is_folder && acl_add_perm(rights, ACL_EXECUTE))
               ? -1
               : 0;
}

/* A new mask would wake rights that the old one held back, such as those of an inherited list. */
static void apply_mask(acl_t list, mode_t mode)
{
    acl_entry_t entry;
    for (int next = ACL_FIRST_ENTRY; acl_get_entry(list, next, &entry) == 1; next = ACL_NEXT_ENTRY) {
        acl_tag_t tag;
        acl_permset_t rights;
        if (acl_get_tag_type(entry, &tag) || tag == ACL_USER_OBJ || tag == ACL_OTHER ||
            acl_get_permset(entry, &rights))
            continue;
        acl_delete_perm(rights, ~(mode >> 3) & (ACL_READ | ACL_WRITE | ACL_EXECUTE));
    }
}

int readers_grant_one(const struct policy *policy, int fd, const char *name, struct error *error)
{
    if (!policy->readers[0])
        return 0;
    struct stat entry;
    acl_t list = fstat(fd, &entry) ? nullptr : acl_get_fd(fd);
    if (!list)
        return error_errno(error, "cannot let the site's readers into %s", name);
    apply_mask(list, entry.st_mode);
    const char *unknown = nullptr;
    int status = 0;
    for (const char *const *reader = policy->readers; *reader && !status; reader++) {
        const struct group *group = getgrnam(*reader);
        if (group)
            status = add_reader(&list, group->gr_gid, S_ISDIR(entry.st_mode));
        else
            unknown = *reader;
    }
    if (status || acl_calc_mask(&list) || acl_set_fd(fd, list))
        status = error_errno(error, "cannot let the site's readers into %s", name);
    else if (unknown)
        status =
            error_set(error, "%s: readers names the group '%s', which does not exist", policy->path, unknown);
    acl_free(list);
    return status;
}

int readers_grant(const struct policy *policy, const char *folder, struct error *error)
{
    if (!policy->readers[0])
        return 0;
    int folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd < 0)
        return error_errno(error, "cannot open %s", folder);
    int status = readers_grant_one(policy, folder_fd, folder, error);
    /* By name, since out= can be a folder that holds the user's other files too. */
    static const char *const results[] = {"profile.h5", "report.txt", "report.html", nullptr};
    for (const char *const *name = results; *name; name++) {
        int fd = openat(folder_fd, *name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0)
            continue;
        status |= readers_grant_one(policy, fd, *name, error);
        close(fd);
    }
    close(folder_fd);
    return status;
}
