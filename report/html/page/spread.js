// The inspector's chart of one function's time in each rank.
import { axis, evenEdges, plot, rankTicks, unitTicks, upwards } from "./chart.js";
import { sayBand } from "./data.js";
import { aside, cssPercent, make } from "./dom.js";
import { sayCount, sayExcess } from "./units.js";

/**
 * @param {import("./data.js").Step} step
 * @param {import("./data.js").Routine} routine
 * @param {import("./data.js").Side} side
 */
function spreadChart(step, routine, side) {
    const first = step.charted.indexOf(routine.id) * step.bands.length;
    if (first < 0)
        return aside(
            step.charted.length
                ? "Pruned: this page has room to chart only the heaviest functions."
                : "Pruned: in a job this large, this metric has no charts.",
        );
    const top = routine[side].max * 1.05;
    const ranges = step.bands.map((_, i) => {
        const mean = step.spread[side][first + i];
        return {
            mean,
            min: step.spread[`${side}_min`][first + i] ?? mean,
            max: step.spread[`${side}_max`][first + i] ?? mean,
        };
    });
    const highest = step.bands.findIndex((band) => band.last >= routine[side].maxRank);
    const bars = ranges.map(({ min, mean, max }, i) =>
        make(
            "div",
            { class: "band", "data-kind": routine.kind },
            max > min && make("i", { class: "most", style: `height:${cssPercent(max / top)}` }),
            max > min && make("i", { class: "mean", style: `height:${cssPercent(mean / top)}` }),
            make("i", { style: `height:${cssPercent(min / top)}` }),
            max > min && i === highest && make("b", { style: `bottom:${cssPercent(max / top)}` }),
        ),
    );
    const meanLine = make("div", {
        class: "mean-line",
        style: `bottom:${cssPercent(routine[side].sum / step.summary.ranks / top)}`,
    });

    /** @type {import("./chart.js").Cells["describe"]} */
    const describe = (band) => {
        const [min, mean, max] = [ranges[band].min, ranges[band].mean, ranges[band].max].map(step.metric.say);
        return [
            sayBand(step.bands[band]),
            [step.bands[band].size > 1 ? `Mean ${mean}, from ${min} to ${max}` : mean],
        ];
    };
    const edges = evenEdges(ranges.length);
    const element = plot(`The ${step.metric.title} in each rank`, { edges, rows: 1, describe }, [
        ...bars,
        meanLine,
    ]);
    element.classList.add("upright", bars.length <= 64 ? "few" : "many");
    const ticks = upwards(unitTicks(step.metric.unit, top, 4));
    return make(
        "div",
        { class: "spread" },
        axis("y", ticks),
        element,
        make("span", { class: "caption" }, "Rank"),
        axis("x", rankTicks(step.bands, 8)),
    );
}

/**
 * @param {import("./data.js").Step} step
 * @param {import("./data.js").Routine} routine
 * @param {import("./data.js").Side} side
 */
export function spreadPane(step, routine, side) {
    const { sum, min, max, minRank, maxRank, stddev } = routine[side];
    if (sum === 0) return [aside("It has none of its own; all is in what it calls.")];
    const mean = sum / step.summary.ranks;
    const figures = [
        ["Min", step.metric.say(min), `rank ${minRank}`],
        ["Mean", step.metric.say(mean), `± ${step.metric.say(stddev)}`],
        ["Max", step.metric.say(max), `rank ${maxRank}`],
        ["Max over mean", sayExcess(max, mean), ""],
    ].map(([name, value, note]) =>
        make("div", {}, make("dt", {}, name), make("dd", {}, make("b", {}, value), ` ${note}`)),
    );
    const { size } = step.bands[0];
    return [
        make("dl", { class: "figures" }, ...figures),
        spreadChart(step, routine, side),
        size > 1 &&
            aside(`A bar is ${sayCount(size)} ranks: from dark to pale their least, mean and greatest.`),
    ];
}
