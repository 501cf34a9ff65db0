// What the charts share: axes, and a plot of equal cells that the pointer and the keyboard can probe.
import { clampIndex, cssPercent, make, onKeys } from "./dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {{at: number, text: string}} Tick `at` runs from 0 to 1. */

/**
 * @param {"x" | "y"} direction
 * @param {Tick[]} ticks
 */
export function axis(direction, ticks) {
    const edge = direction === "x" ? "left" : "top";
    const labels = ticks.map(({ at, text }) => make("span", { style: `${edge}:${cssPercent(at)}` }, text));
    return make("div", { class: `axis ${direction}`, "aria-hidden": true }, ...labels);
}

/**
 * A round step that divides `span` into at most `most` parts.
 * @param {number} span
 * @param {number} most
 */
function roundStep(span, most) {
    const power = 10 ** Math.floor(Math.log10(span / most));
    return power * ([1, 2, 5].find((factor) => factor * power * most >= span) ?? 10);
}

/** @type {Record<string, [number, number, string][]>} From which amount on an axis counts in what. */
const AXIS_UNITS = {
    seconds: [
        [0, 1e-6, " µs"],
        [1e-3, 1e-3, " ms"],
        [0.1, 1, " s"],
        [600, 60, " min"],
        [7200, 3600, " h"],
    ],
    bytes: ["B", "KiB", "MiB", "GiB", "TiB", "PiB"].map((name, i) => [i && 1024 ** i, 1024 ** i, ` ${name}`]),
    count: ["", "k", "M", "G", "T", "P"].map((name, i) => [i && 1000 ** i, 1000 ** i, name]),
    share: [[0, 0.01, "%"]],
};

/**
 * Round amounts from 0 to `top`.
 * @param {string} unit
 * @param {number} top
 * @param {number} most
 * @returns {Tick[]}
 */
export function unitTicks(unit, top, most) {
    if (!(top > 0)) return [];
    const [, size, name] = AXIS_UNITS[unit]?.findLast(([from]) => top >= from) ?? [0, 1, ""];
    const span = top / size;
    const isWhole = size === 1 && unit !== "seconds" && unit !== "number";
    const step = Math.max(roundStep(span, most), Number(isWhole));
    return Array.from({ length: Math.floor(span / step) + 1 }, (_, i) => ({
        at: (i * step) / span,
        text: i ? `${Number((i * step).toPrecision(6))}${name}` : "0",
    }));
}

/** @param {Tick[]} ticks */
export const upwards = (ticks) => ticks.map(({ at, text }) => ({ at: 1 - at, text }));

/**
 * Where each of `count` equal columns begins, and where the last ends.
 * @param {number} count
 */
export const evenEdges = (count) => Array.from({ length: count + 1 }, (_, i) => i / count);

/**
 * @param {{first: number}[]} bands
 * @param {number} most
 * @returns {Tick[]}
 */
export function rankTicks(bands, most) {
    const every = Math.max(1, roundStep(bands.length, most));
    const ticks = bands.map((band, i) => ({ at: (i + 0.5) / bands.length, text: String(band.first) }));
    return ticks.filter((_, i) => i % every === 0);
}

/**
 * @typedef {object} Cells
 * @property {number[]} edges where each column begins, and where the last ends, from 0 to 1
 * @property {number} rows
 * @property {(column: number, row: number) => [string, string[]]} describe a title and lines
 */

/**
 * @param {string} label
 * @param {Cells} cells
 * @param {HTMLElement[]} children
 */
export function plot(label, { edges, rows, describe }, children) {
    const cursor = make("div", { class: "cursor", hidden: "" });
    const element = make(
        "div",
        { class: "plot", tabindex: 0, role: "group", "aria-label": label },
        ...children,
        cursor,
    );
    let column = 0;
    let row = 0;

    /**
     * @param {number} toColumn
     * @param {number} toRow
     * @param {MouseEvent} [pointer]
     */
    function probe(toColumn, toRow, pointer) {
        column = clampIndex(toColumn, edges.length - 2);
        row = clampIndex(toRow, rows - 1);
        cursor.hidden = false;
        cursor.style.inset = [row / rows, 1 - edges[column + 1], 1 - (row + 1) / rows, edges[column]]
            .map(cssPercent)
            .join(" ");
        const { right, bottom } = cursor.getBoundingClientRect();
        showTooltip(pointer ?? { clientX: right, clientY: bottom }, ...describe(column, row));
    }

    function leave() {
        cursor.hidden = true;
        hideTooltip();
    }

    element.addEventListener("pointermove", (event) => {
        const box = element.getBoundingClientRect();
        const x = (event.clientX - box.left) / box.width;
        probe(
            edges.filter((edge) => edge <= x).length - 1,
            Math.floor(((event.clientY - box.top) / box.height) * rows),
            event,
        );
    });
    element.addEventListener("focus", () => element.matches(":focus-visible") && probe(column, row));
    element.addEventListener("pointerleave", leave);
    element.addEventListener("blur", leave);
    onKeys(element, {
        ArrowLeft: () => probe(column - 1, row),
        ArrowRight: () => probe(column + 1, row),
        ArrowUp: () => probe(column, row - 1),
        ArrowDown: () => probe(column, row + 1),
        Home: () => probe(0, row),
        End: () => probe(Infinity, row),
        Escape: leave,
    });
    return element;
}

/**
 * The least, the mean and the greatest of the ranks, as a whisker with a dot on a scale from 0 to `scale`.
 * @param {number} min
 * @param {number} mean
 * @param {number} max
 * @param {number} scale
 */
export function whisker(min, mean, max, scale) {
    const range = make("i", {
        style: `left:${cssPercent(min / scale)};width:${cssPercent((max - min) / scale)}`,
    });
    return make(
        "span",
        { class: "whisker" },
        range,
        make("b", { style: `left:${cssPercent(mean / scale)}` }),
    );
}
