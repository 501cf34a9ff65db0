// The heat map of ranks against time, with the whole step above it and each rank's useful time beside it.
import { axis, plot, rankTicks, unitTicks } from "./chart.js";
import { sayBand, sumOf } from "./data.js";
import { KIND_TITLES, aside, cssPercent, legend, make } from "./dom.js";
import { sayCount, saySeconds, sayShare } from "./units.js";

/** @typedef {import("./data.js").Step} HeatStep */
/** @typedef {(top: number, rows: number, colour: string) => void} Paint */

const HEAT_KINDS = ["compute", "mpi", "openmp"];
const CANVAS_WIDTH = 2048;
const TALL_ROW = 110;
const STACKED_ROWS_MAX = 16;

/**
 * The shares of a band's cores in a bin, for each of HEAT_KINDS.
 * @param {HeatStep} step
 * @param {number} band
 * @param {number} bin
 */
const sharesAt = (step, band, bin) =>
    HEAT_KINDS.map((kind) => step.heat[kind][band * step.bins.length + bin] / 1000);

/**
 * @param {HeatStep} step
 * @param {number} bin
 * @param {number[]} shares
 */
function describeBin(step, bin, shares) {
    const parts = shares.map((share, k) =>
        share || !k ? `${KIND_TITLES[HEAT_KINDS[k]]} ${sayShare(share)}` : "",
    );
    const idle = `Idle ${sayShare(Math.max(0, 1 - sumOf(shares, Number)))}`;
    const { start, end } = step.bins[bin];
    return [`${saySeconds(start)} to ${saySeconds(end)}`, [...parts, idle].filter(Boolean).join(" · ")];
}

/** Red, green and blue of each of HEAT_KINDS. They are the same in both themes, and idle time is left clear. */
function heatColours() {
    const style = getComputedStyle(document.documentElement);
    return HEAT_KINDS.map((kind) => {
        const colour = parseInt(style.getPropertyValue(`--${kind}`).trim().slice(1), 16);
        return [colour >> 16, (colour >> 8) & 255, colour & 255];
    });
}

/**
 * @param {number} height
 * @param {number[]} edges
 * @param {(bin: number, paint: Paint) => void} paintBin
 */
function binCanvas(height, edges, paintBin) {
    const canvas = make("canvas", { width: CANVAS_WIDTH, height });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    for (let bin = 0; bin + 1 < edges.length; bin++) {
        const [left, right] = [edges[bin], edges[bin + 1]].map((edge) => Math.round(edge * CANVAS_WIDTH));
        paintBin(bin, (top, rows, colour) => {
            context.fillStyle = colour;
            context.fillRect(left, top, right - left, rows);
        });
    }
    return canvas;
}

/** @param {HeatStep} step */
const binEdges = (step) => [...step.bins.map((bin) => bin.start / (step.summary.elapsed || 1)), 1];

/**
 * Shares as bars on top of each other, in a row of TALL_ROW pixels.
 * @param {number[]} shares
 * @param {number} row
 * @param {number[][]} colours
 * @param {Paint} paint
 */
function paintStacked(shares, row, colours, paint) {
    let below = 0;
    shares.forEach((share, k) => {
        below += share;
        paint(TALL_ROW * (row + 1 - Math.min(below, 1)), TALL_ROW * share, `rgb(${colours[k]})`);
    });
}

/**
 * Shares as one mixed colour, in a row of one pixel.
 * @type {typeof paintStacked}
 */
function paintMixed(shares, row, colours, paint) {
    const busy = sumOf(shares, Number);
    const mixed = [0, 1, 2].map(
        (i) => shares.reduce((sum, share, k) => sum + share * colours[k][i], 0) / busy,
    );
    if (busy) paint(row, 1, `rgba(${mixed.map(Math.round)},${busy})`);
}

/** @param {HeatStep} step */
function timelinePlot(step) {
    const [edges, colours, all] = [binEdges(step), heatColours(), step.bands.length];
    const canvas = binCanvas(TALL_ROW, edges, (bin, paint) =>
        paintStacked(sharesAt(step, all, bin), 0, colours, paint),
    );
    /** @type {import("./chart.js").Cells["describe"]} */
    const describe = (bin) => ["All ranks", describeBin(step, bin, sharesAt(step, all, bin))];
    return plot("What all cores did over time", { edges, rows: 1, describe }, [canvas]);
}

/** @param {HeatStep} step */
function heatPlot(step) {
    const [edges, colours, rows] = [binEdges(step), heatColours(), step.bands.length];
    const stacked = rows <= STACKED_ROWS_MAX;
    const canvas = binCanvas(stacked ? rows * TALL_ROW : rows, edges, (bin, paint) => {
        for (let band = 0; band < rows; band++)
            (stacked ? paintStacked : paintMixed)(sharesAt(step, band, bin), band, colours, paint);
    });
    const rules = stacked ? [make("div", { class: "rules", style: `--rows:${rows}` })] : [];
    /** @type {import("./chart.js").Cells["describe"]} */
    const describe = (bin, band) => [
        sayBand(step.bands[band]),
        describeBin(step, bin, sharesAt(step, band, bin)),
    ];
    return plot("What each rank did over time", { edges, rows, describe }, [canvas, ...rules]);
}

/** @param {HeatStep} step */
function usefulPlot(step) {
    const most = Math.max(...step.bands.map((band) => band.useful_max)) || 1;
    const bars = step.bands.map((band) =>
        make(
            "div",
            { class: "band", "data-kind": "compute" },
            make("i", { class: "most", style: `width:${cssPercent(band.useful_max / most)}` }),
            make("i", { style: `width:${cssPercent(band.useful / most)}` }),
        ),
    );
    /** @type {import("./chart.js").Cells["describe"]} */
    const describe = (_, row) => {
        const band = step.bands[row];
        const range =
            band.size > 1 ? `, from ${saySeconds(band.useful_min)} to ${saySeconds(band.useful_max)}` : "";
        return [sayBand(band), [`Useful time ${saySeconds(band.useful)}${range}`]];
    };
    const element = plot("Useful time of each rank", { edges: [0, 1], rows: bars.length, describe }, bars);
    element.classList.add("across", bars.length <= 32 ? "few" : "many");
    return [element, axis("x", unitTicks("seconds", most, 2))];
}

/**
 * @param {HeatStep} step
 * @param {number} tallest in pixels
 */
export function heatMap(step, tallest) {
    const { bands } = step;
    const height = Math.min(tallest, 34 * bands.length);
    const top = [
        axis("y", [{ at: 0.5, text: step.summary.ranks > 1 ? "All" : "Cores" }]),
        timelinePlot(step),
    ];
    const time = axis("x", unitTicks("seconds", step.summary.elapsed, 10));
    const kinds = [...HEAT_KINDS.filter((kind) => step.heat[kind].some(Boolean)), "idle"];
    const joined =
        bands[0].size > 1 &&
        `A row is the mean of ${sayCount(bands[0].size)} ranks; the pale bar beside it is their greatest. `;
    const footer = make(
        "div",
        { class: "footer" },
        legend(kinds),
        aside(
            joined,
            "Compute includes I/O.",
            step.facts.measured !== null && " Pauses look like idle time.",
        ),
    );
    if (step.summary.ranks === 1)
        return make("div", {}, make("div", { class: "heat alone" }, ...top, make("span"), time), footer);
    const [useful, usefulAxis] = usefulPlot(step);
    const grid = make(
        "div",
        { class: "heat", style: `--height:${height}px` },
        ...top,
        make("span", { class: "caption" }, "Useful time"),
        axis("y", rankTicks(bands, height / 24)),
        heatPlot(step),
        useful,
        make("span", { class: "caption" }, "Rank"),
        time,
        usefulAxis,
    );
    return make("div", {}, grid, footer);
}
