// The charts that an analysis's view can ask for, from the tables of report/html/chart.c.
import { axis, evenEdges, plot, unitTicks, upwards } from "./chart.js";
import { heaviest, rowsOf } from "./data.js";
import { aside, cssPercent, fill, make, switchOf } from "./dom.js";
import { matrixChart } from "./matrix.js";
import { sayCount, sayIn } from "./units.js";

/**
 * @typedef {object} Series
 * @property {string} title
 * @property {string} unit
 * @property {(number | null)[]} values for each point
 * @property {number} most
 * @property {(value: number | null) => string} say
 * @property {(point: number) => string} describe
 */
/**
 * `width` is how many ranks, or rows, are joined in a point.
 * @typedef {{x: Series, y: Series, series: Series[], width: number}} ChartData
 */

const HEADROOM = 1.05;
const BAR_LABELS_MAX = 8;
const SVG = "http://www.w3.org/2000/svg";

/**
 * @param {HTMLElement} element
 * @param {import("./chart.js").Tick[]} xTicks
 * @param {import("./chart.js").Tick[]} yTicks
 * @param {string} caption
 */
function framed(element, xTicks, yTicks, caption) {
    element.prepend(
        ...yTicks.map(({ at }) => make("div", { class: "level", style: `bottom:${cssPercent(at)}` })),
    );
    return make(
        "div",
        { class: "framed" },
        axis("y", upwards(yTicks)),
        element,
        axis("x", xTicks),
        make("span", { class: "caption along" }, caption),
    );
}

/**
 * Sizes are mostly counted by powers of two. The classes that nothing fell into keep their room.
 * @param {Series} x
 * @returns {{at: number, point: number}[]} point is -1 in an empty class
 */
function barPlaces({ values, unit, most }) {
    const places = values.map(Number);
    const powers = places.filter(Boolean);
    if (unit === "bytes" && powers.every((size) => Number.isInteger(Math.log2(size)))) {
        places.length = places[0] ? 0 : 1;
        for (let size = powers[0]; size <= most; size *= 2) places.push(size);
    }
    return places.map((at) => ({ at, point: values.indexOf(at) }));
}

/**
 * @param {ChartData} chart
 * @param {Series} shown
 */
function barChart({ x, series, width }, shown) {
    const places = barPlaces(x);
    const top = shown.most * HEADROOM || 1;
    const bars = places.map(({ point }) =>
        make(
            "div",
            { class: "band", "data-kind": "compute" },
            Boolean(shown.values[point]) &&
                make("i", { style: `height:max(2px,${cssPercent(Number(shown.values[point]) / top)})` }),
        ),
    );
    /** @type {import("./chart.js").Cells["describe"]} */
    const describe = (bar) => {
        const { at, point } = places[bar];
        return [
            `${x.title} ${x.say(at)}`,
            point < 0 ? ["Nothing"] : series.map((each) => each.describe(point)),
        ];
    };
    const element = plot(
        `${shown.title} by ${x.title}`,
        { edges: evenEdges(bars.length), rows: 1, describe },
        bars,
    );
    element.classList.add("upright", bars.length <= 64 ? "few" : "many");
    const every = Math.ceil(places.length / (innerWidth < 600 ? BAR_LABELS_MAX / 2 : BAR_LABELS_MAX));
    const ticks = places.map(({ at }, i) => ({
        at: (i + 0.5) / places.length,
        text: x.say(at).replace(/\.0+ /, " "),
    }));
    const caption = width > 1 ? `${x.title}; a bar adds up ${sayCount(width)} rows` : x.title;
    return framed(
        element,
        ticks.filter((_, i) => i % every === 0),
        unitTicks(shown.unit, top, 5),
        caption,
    );
}

/**
 * @param {Series} x
 * @param {Series[]} series
 * @param {number} top
 */
function lineDrawing(x, series, top) {
    const drawing = document.createElementNS(SVG, "svg");
    drawing.setAttribute("viewBox", "0 0 1000 1000");
    drawing.setAttribute("preserveAspectRatio", "none");
    series.forEach(({ values }, index) => {
        const line = drawing.appendChild(document.createElementNS(SVG, "polyline"));
        const points = values.flatMap((value, i) =>
            value === null
                ? []
                : `${(1000 * Number(x.values[i])) / (x.most || 1)},${1000 * (1 - value / top)}`,
        );
        // With its first point twice, a line of one point is a dot.
        line.setAttribute("points", [...points.slice(0, 1), ...points].join(" "));
        line.dataset.series = String(index);
    });
    return make("div", { class: "lines" }, drawing);
}

/** @param {ChartData} chart */
function lineChart({ x, series, width }) {
    const top = Number(heaviest(series, (each) => each.most)?.most) * HEADROOM || 1;
    const places = x.values.map((value) => Number(value) / (x.most || 1));
    const edges = [...places.map((at, i) => (i ? (places[i - 1] + at) / 2 : 0)), 1];
    /** @type {import("./chart.js").Cells["describe"]} */
    const describe = (point) => [x.describe(point), series.map((each) => each.describe(point))];
    const label = `${series.map(({ title }) => title).join(", ")} by ${x.title}`;
    const element = plot(label, { edges, rows: 1, describe }, [lineDrawing(x, series, top)]);
    const keys = series.map(({ title }, i) =>
        make("li", {}, make("i", { class: "swatch", "data-series": i }), title),
    );
    return [
        make(
            "div",
            { class: "footer" },
            make("ul", { class: "legend" }, ...keys),
            width > 1 && aside(`A point is the greatest of ${sayCount(width)} rows.`),
        ),
        framed(
            element,
            unitTicks(x.unit, x.most, innerWidth < 600 ? 4 : 8),
            unitTicks(series[0].unit, top, 5),
            x.unit === "seconds" ? "" : x.title,
        ),
    ];
}

/** @param {import("./data.js").Row} tables of a view that has a chart */
export function makeChart(tables) {
    const [{ kind, width }] = rowsOf(tables.chart);
    const [x, y, ...all] = rowsOf(tables.series).map(({ title, unit }, i) => {
        /** @type {(number | null)[]} */
        const values = tables.points[i];
        const say = sayIn(unit);
        const describe = (/** @type {number} */ point) => `${title} ${say(values[point])}`;
        return { title, unit, values, most: Number(heaviest(values, Number)), say, describe };
    });
    const series = all.filter(({ most }) => most > 0);
    if (!series.length) return null;
    const chart = { x, y, series, width };
    if (kind === "lines") return make("div", { class: "chart" }, ...lineChart(chart));
    const body = make("div");
    /** @param {number} index */
    const draw = (index) => fill(body, [(kind === "matrix" ? matrixChart : barChart)(chart, series[index])]);
    return make(
        "div",
        { class: "chart" },
        switchOf(
            series.map(({ title }) => title),
            0,
            draw,
        ),
        draw(0),
    );
}
