/* Runs in the signal handler. */
#include "collector/ledger.h"

#include "common/hash.h"

bool ledger_declare(struct form *form)
{
    const struct raw_form *wanted = &form->description;
    struct raw_form *fresh = nullptr;
    for (uint32_t place = 0; !LOAD(&form->number) && place < RAW_FORMS; place++) {
        uint32_t link = LOAD(&arena.header->forms[place]);
        if (!link) {
            if (!fresh && (fresh = arena_new(sizeof *fresh, ARENA_BOOKS)))
                memcpy(fresh, wanted, sizeof *fresh);
            if (!fresh)
                return false;
            if (REPLACE(&arena.header->forms[place], &link, arena_link(fresh)))
                link = arena_link(fresh);
        }
        const struct raw_form *held = arena_at(link, sizeof *held);
        if (held && memcmp(held, wanted, sizeof *held) == 0) {
            form->width = raw_form_width(wanted);
            STORE(&form->number, place + 1);
        }
    }
    return LOAD(&form->number);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint32_t link_of(const struct raw_file_slot *slot)
{
    return slot ? arena_link(slot) : 0;
}

static struct raw_file_node *node_of(const struct form *form, const struct raw_file_slot *slot,
                                     const char *name, uint64_t number, enum arena_use use)
{
    uint64_t key = mix(mix(hash_text(name), (uint64_t)form->number << 32 | link_of(slot)), number) | 1;
    return arena_node(&arena.header->entries, key, use);
}

static uint64_t *amounts_at(uint32_t link, const struct form *form)
{
    struct raw_file_entry *entry = arena_at(link, sizeof *entry + form->width * sizeof *entry->amounts);
    return entry ? entry->amounts : nullptr;
}

uint64_t *ledger_find(struct form *form, const struct raw_file_slot *slot, const char *name, uint64_t number)
{
    if (!ledger_declare(form))
        return nullptr;
    const struct raw_file_node *node = node_of(form, slot, name, number, ARENA_FIND_ONLY);
    return node ? amounts_at(LOAD(&node->link), form) : nullptr;
}

uint64_t *ledger_entry(struct form *form, const struct raw_file_slot *slot, const char *name, uint64_t number)
{
    if (!ledger_declare(form))
        return nullptr;
    struct raw_file_node *node = node_of(form, slot, name, number, ARENA_BOOKS);
    uint32_t link = node ? LOAD(&node->link) : 0;
    if (!node || link)
        return amounts_at(link, form);

    size_t length = MIN(strlen(name), RAW_PATH_SIZE - 1);
    struct raw_file_entry *entry =
        arena_new(sizeof *entry + form->width * sizeof *entry->amounts + roundup(length + 1, 8), ARENA_BOOKS);
    if (!entry)
        return nullptr;
    *entry = (struct raw_file_entry){form->number - 1, link_of(slot), number};
    memcpy(entry->amounts + form->width, name, length);
    return REPLACE(&node->link, &link, arena_link(entry)) ? entry->amounts : amounts_at(link, form);
}

void ledger_note(const char *text)
{
    static struct form notes = {.description = {.ledger = RAW_NOTES}};
    ledger_entry(&notes, nullptr, text, 0);
}
