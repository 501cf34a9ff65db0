// Numbers for people, rounded as report/units.c rounds them. Absent ones are null.

const FIXED = [0, 1, 2].map(
    (digits) =>
        new Intl.NumberFormat("en-US", {
            minimumFractionDigits: digits,
            maximumFractionDigits: digits,
            roundingMode: "halfEven",
            useGrouping: false,
        }),
);

/**
 * As printf does it: the exact value is rounded, and a tie goes to the even digit.
 * @param {number} value
 * @param {0 | 1 | 2} digits
 */
const fixed = (value, digits) => FIXED[digits].format(/** @type {`${number}`} */ (value.toFixed(30)));

/**
 * @param {number} value
 * @param {string} unit
 */
function threeDigits(value, unit) {
    return fixed(value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2) + unit;
}

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0, roundingMode: "halfEven" });

/** @param {number} count */
export const sayCount = (count) => GROUPED.format(count);

/**
 * @param {number} count
 * @param {string} noun
 */
export const sayMany = (count, noun) => `${sayCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number | null} seconds */
export function saySeconds(seconds) {
    if (seconds === null) return "–";
    if (seconds === 0) return "0 s";
    if (seconds < 0.0005) return `${fixed(seconds * 1e6, 0)} µs`;
    if (seconds < 0.0995) return `${fixed(seconds * 1e3, 0)} ms`;
    if (seconds < 599.5) return threeDigits(seconds, " s");
    if (seconds < 7200) return threeDigits(seconds / 60, " min");
    if (seconds < 1000 * 3600) return threeDigits(seconds / 3600, " h");
    return `${sayCount(seconds / 3600)} h`;
}

/** @param {number | null} bytes */
export function sayBytes(bytes) {
    if (bytes === null) return "–";
    const units = [" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"];
    let unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.length; unit++) bytes /= 1024;
    return unit ? threeDigits(bytes, units[unit]) : `${fixed(bytes, 0)} B`;
}

/** @param {number} share */
export function sayTenths(share) {
    if (share > 0 && share < 0.0005) return "<0.1%";
    return share >= 0.9995 && share < 1 - 1e-9 ? "99.9%" : `${fixed(share * 100, 1)}%`;
}

/**
 * Whole percents, but never rounded to none or all.
 * @param {number} share
 */
export function sayShare(share) {
    const extreme = (share > 0 && share < 0.01) || (share > 0.99 && share < 1 - 1e-9);
    return extreme ? sayTenths(share) : `${fixed(share * 100, 0)}%`;
}

/**
 * By how much the greatest of the ranks exceeds their mean.
 * @param {number} max
 * @param {number} mean
 */
export const sayExcess = (max, mean) => `+${sayShare(Math.max(0, max / mean - 1))}`.replace("+<", "<");

/** @type {Record<string, (value: number) => string>} By the names that report/units.c gives the units. */
const SAYERS = {
    index: (value) => fixed(value, 0),
    count: sayCount,
    seconds: saySeconds,
    bytes: sayBytes,
    share: sayTenths,
    number: (value) => (value >= 999.5 ? sayCount(value) : threeDigits(value, "")),
};

/**
 * @param {string} unit
 * @returns {(value: number | null) => string}
 */
export const sayIn = (unit) => (value) =>
    value === null ? "–" : (value < 0 ? "-" : "") + SAYERS[unit](Math.abs(value));

/**
 * "solve.c:12", or "" when there is no file.
 * @param {{file: string, line: number | null}} place
 */
export function sayPlace({ file, line }) {
    const name = file.slice(file.lastIndexOf("/") + 1);
    return name && line ? `${name}:${line}` : name;
}
