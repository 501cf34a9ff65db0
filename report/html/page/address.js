// The page's place, which its address keeps after the "#".

export const addressParts = () => new URLSearchParams(location.hash.slice(1));

/** @param {Record<string, string | null>} changes null removes a part */
export function addressWith(changes) {
    const parts = addressParts();
    for (const [name, value] of Object.entries(changes)) {
        if (value === null) parts.delete(name);
        else parts.set(name, value);
    }
    return new URL(`#${parts}`, location.href);
}
