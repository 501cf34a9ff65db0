// The chart of a value for each pair of ranks.
import { axis, evenEdges, plot, rankTicks } from "./chart.js";
import { aside, make } from "./dom.js";
import { sayCount } from "./units.js";

/** So that the least amount differs from none. */
const FAINTEST_SQUARE = 0.22;
const RULED_SIDE_MAX = 32;

/**
 * @param {import("./series.js").ChartData} chart
 * @param {import("./series.js").Series} shown
 * @param {number} side
 */
function matrixCanvas({ x, y }, shown, side) {
    const canvas = make("canvas", { width: side, height: side });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.fillStyle = getComputedStyle(document.documentElement).getPropertyValue("--compute");
    shown.values.forEach((value, i) => {
        context.globalAlpha = value ? FAINTEST_SQUARE + ((1 - FAINTEST_SQUARE) * value) / shown.most : 0;
        context.fillRect(Number(x.values[i]), Number(y.values[i]), 1, 1);
    });
    return canvas;
}

/**
 * @param {import("./series.js").ChartData} chart
 * @param {import("./series.js").Series} shown
 */
export function matrixChart(chart, shown) {
    const { x, y, series, width } = chart;
    const side = Math.max(x.most, y.most) + 1;
    const pointAt = new Map(x.values.map((column, i) => [`${column} ${y.values[i]}`, i]));
    const bands = Array.from({ length: side }, (_, i) => ({ first: i * width }));
    /** @param {number} band */
    const sayRanks = (band) => (width > 1 ? `${band * width}–${(band + 1) * width - 1}` : String(band));

    /** @type {import("./chart.js").Cells["describe"]} */
    const describe = (column, row) => {
        const point = pointAt.get(`${column} ${row}`);
        const lines = point === undefined ? ["Nothing"] : series.map((each) => each.describe(point));
        return [`${y.title} ${sayRanks(row)} · ${x.title} ${sayRanks(column)}`, lines];
    };
    const squares = plot(
        `${shown.title} for each pair of ranks`,
        { edges: evenEdges(side), rows: side, describe },
        [
            matrixCanvas(chart, shown, side),
            ...(side <= RULED_SIDE_MAX
                ? [make("div", { class: "rules both", style: `--rows:${side}` })]
                : []),
        ],
    );
    const scale = make(
        "div",
        { class: "scale" },
        make(
            "div",
            {},
            "0",
            make("i", { style: `--faintest:${100 * FAINTEST_SQUARE}%` }),
            shown.say(shown.most),
        ),
        width > 1 && aside(`A square adds up ${sayCount(width)} by ${sayCount(width)} ranks.`),
    );
    return make(
        "div",
        { class: "matrix", style: `--side:${side}` },
        make("span", { class: "caption down" }, y.title),
        axis("y", rankTicks(bands, 10)),
        squares,
        axis("x", rankTicks(bands, bands[side - 1].first > 999 ? 5 : 10)),
        make("span", { class: "caption along" }, x.title),
        scale,
    );
}
