// The first view: the verdict, and the evidence for it.
import { whisker } from "./chart.js";
import {
    KIND_TITLES,
    aside,
    card,
    cssPercent,
    legend,
    link,
    make,
    meter,
    plainTable,
    swatch,
} from "./dom.js";
import { findingsCard } from "./findings.js";
import { heatMap } from "./heat.js";
import { sayBytes, sayCount, sayMany, sayPlace, saySeconds, sayShare, sayTenths } from "./units.js";

/** @typedef {import("./data.js").Step} SummaryStep */
/**
 * @typedef {object} Links
 * @property {(choice: import("./data.js").Choice) => void} inspect in CPU time
 * @property {(place: import("./data.js").Place, analysis?: string) => (() => void) | undefined} opener of a place
 *     in the first of the analysis's metrics that has it, or else in CPU time
 * @property {(metric: string) => void} openMetric
 * @property {(analysis: string) => void} openSection
 * @property {(view: string) => string} viewText
 * @property {Map<string, () => void>} steps opens each step that the page has
 */

/** @param {SummaryStep} step */
function timeSplit({ summary, facts }) {
    const shareOf = (/** @type {string} */ kind) => summary[`${kind}_share`] ?? 0;
    const kinds = Object.keys(KIND_TITLES).filter((kind) => shareOf(kind) >= 0.0005);
    const parts = kinds.map((kind) =>
        make("i", {
            "data-kind": kind,
            title: KIND_TITLES[kind],
            style: `width:${cssPercent(shareOf(kind))}`,
        }),
    );
    return [
        make("div", { class: "split" }, ...parts),
        make(
            "div",
            { class: "footer" },
            legend(kinds, (kind) => make("b", {}, sayShare(shareOf(kind)))),
            aside(
                `of ${sayMany(summary.cores, "core")} for ${saySeconds(facts.measured ?? summary.elapsed)}`,
            ),
        ),
    ];
}

/**
 * @param {string} title
 * @param {string} value
 * @param {import("./dom.js").Child} note
 * @param {string} [hint]
 */
const tile = (title, value, note, hint) =>
    make(
        "div",
        { class: "tile", title: hint },
        make("dt", {}, title),
        make("dd", {}, value),
        make("dd", { class: "aside" }, note),
    );

/** @param {SummaryStep} step */
function tiles({ summary, facts }) {
    const several = summary.ranks > 1;
    /** @type {(title: string, share: number | null, hint: string) => import("./dom.js").Child} */
    const efficiency = (title, share, hint) =>
        share !== null && tile(title, sayShare(share), meter(share, share >= 0.8 ? "good" : "poor"), hint);
    const limit =
        summary.memory_share === null
            ? ""
            : `${sayShare(summary.memory_share)} of the limit on the fullest node`;
    return make(
        "dl",
        { class: "tiles" },
        tile("Elapsed", saySeconds(summary.elapsed), `${saySeconds(summary.cpu_time)} of CPU time`),
        (several || summary.thread_efficiency !== null) &&
            efficiency(
                "Parallel efficiency",
                summary.parallel_efficiency,
                "The share of the cores' time that is useful work",
            ),
        several &&
            efficiency(
                "Load balance",
                summary.load_balance,
                "The ranks' mean time outside MPI, over the greatest",
            ),
        several &&
            efficiency(
                "Communication",
                summary.communication_efficiency,
                "The greatest time outside MPI, over the elapsed time. Idle time counts against it.",
            ),
        several &&
            efficiency(
                "Thread efficiency",
                summary.thread_efficiency,
                "The useful share of the threads' time outside MPI",
            ),
        summary.max_rss !== null &&
            tile(
                "Peak memory",
                sayBytes(summary.max_rss),
                [several && `in rank ${facts.largest_rank}`, limit].filter(Boolean).join("; "),
            ),
    );
}

/**
 * @param {SummaryStep} step
 * @param {Links} links
 */
function analysesCard({ sections }, links) {
    const entries = sections
        .filter(({ text }) => text)
        .flatMap(({ analysis, text }) => [
            make(
                "dt",
                {},
                link(analysis, () => links.openSection(analysis)),
            ),
            make("dd", {}, text),
        ]);
    return entries.length > 0 && card("Analyses", make("dl", { class: "about" }, ...entries));
}

/**
 * @param {SummaryStep} step
 * @param {Links} links
 */
function hotspotsCard(step, links) {
    const several = step.summary.ranks > 1;
    const scale = Math.max(...step.hotspots.map((spot) => spot.amount_max ?? 0));
    const rows = step.hotspots.map((spot, i) => {
        const routine = step.routines.get(step.hotspotIds[i]);
        const place = { file: spot.file, line: spot.line };
        const spread =
            spot.amount_max === null
                ? ["", "", "", ""]
                : [
                      saySeconds(spot.amount_min),
                      saySeconds(spot.amount_mean),
                      make(
                          "span",
                          {},
                          saySeconds(spot.amount_max),
                          make("span", { class: "rank" }, `rank ${spot.amount_max_rank}`),
                      ),
                      whisker(spot.amount_min, spot.amount_mean, spot.amount_max, scale),
                  ];
        return [
            make(
                "span",
                { class: "label" },
                swatch(spot.kind),
                link(spot.label, routine && (() => links.inspect({ routine, place }))),
            ),
            make("span", {}, sayTenths(spot.share), meter(spot.share, spot.kind)),
            saySeconds(spot.amount),
            ...(several ? spread : []),
            make("span", { class: "where", title: spot.file }, sayPlace(place) || spot.module),
        ];
    });
    const titles = [
        "Hotspot",
        ">Share",
        ">CPU time",
        ...(several ? [">Min", ">Mean", ">Max", "Over ranks"] : []),
        "Where",
    ];
    return rows.length > 0 && card("Hotspots", plainTable(titles, rows));
}

/**
 * @param {SummaryStep} step
 * @param {Links} links
 */
function stepsCard({ steps, facts, summary }, links) {
    const rows = steps.map((row) => [
        row.step === summary.step ? make("b", {}, row.step) : link(row.step, links.steps.get(row.step)),
        row.program,
        row.measured_ranks ? sayCount(row.measured_ranks) : "not measured",
        ...[row.start, row.elapsed, row.cpu_time].map(saySeconds),
    ]);
    const absent = facts.step_count - links.steps.size;
    return (
        facts.step_count > 1 &&
        card(
            "Steps",
            plainTable(["Step", "Program", ">Ranks", ">Start", ">Elapsed", ">CPU time"], rows),
            absent > 0 &&
                aside(
                    `This page opens ${sayCount(links.steps.size)} of the ${sayCount(facts.step_count)} steps. For another: `,
                    make("code", {}, "rankprof report RESULTS --step NAME --format html"),
                ),
        )
    );
}

/** @param {SummaryStep} step */
function sayPruned({ pruned }) {
    const parts = Object.entries({
        "call path": pruned.paths,
        function: pruned.functions,
        "source line": pruned.lines,
    });
    const left = parts.filter(([, count]) => count).map(([noun, count]) => sayMany(count, noun));
    return left.length
        ? `The lightest ${left.join(", ")}, to keep this page small. Totals include them, and rankprof report shows them.`
        : "";
}

/** @param {SummaryStep} step */
function sayLeftOut({ otherMetrics }) {
    const names = otherMetrics.filter(({ kept }) => !kept).map(({ name }) => name);
    return names.length ? `The call paths by ${names.join(", ")}; rankprof report --metric shows them.` : "";
}

/** @param {SummaryStep} step */
function aboutCard(step) {
    const { summary, facts } = step;
    const entries = [
        ["Pruned", sayPruned(step)],
        ["Left out", sayLeftOut(step)],
        ["Command", summary.command],
        ["Profile", summary.profile],
        ["User", summary.user],
        ["Started", new Date(facts.start * 1000).toISOString().replace("T", " ").replace(/\..*/, " UTC")],
        ["Processor", facts.cpu_model],
        ["Made by", document.querySelector("meta[name=generator]")?.getAttribute("content")],
    ].filter(([, text]) => text);
    return card(
        "About this run",
        make(
            "dl",
            { class: "about" },
            ...entries.flatMap(([name, text]) => [make("dt", {}, name), make("dd", {}, text)]),
        ),
    );
}

/** @param {SummaryStep} step */
function notesList({ notes, facts }) {
    const items = notes.map(({ note }) => make("li", {}, note));
    if (facts.note_count > notes.length)
        items.push(make("li", {}, `and ${sayMany(facts.note_count - notes.length, "more note")}`));
    return items.length > 0 && make("ul", { class: "notes", "aria-label": "What is missing" }, ...items);
}

/**
 * @param {SummaryStep} step
 * @param {Links} links
 */
export function makeSummary(step, links) {
    const element = make(
        "div",
        { class: "sheet" },
        make(
            "section",
            { class: "card lead" },
            make("h2", { class: "verdict" }, step.summary.verdict),
            ...timeSplit(step),
            notesList(step),
            make("p", { class: "aside quality" }, `Quality: ${step.facts.quality}`),
        ),
        tiles(step),
        findingsCard(step.findings, ({ finding, file, line }) =>
            links.opener(
                { file, line },
                step.sectionFindings.find((row) => row.finding === finding)?.analysis,
            ),
        ),
        analysesCard(step, links),
        hotspotsCard(step, links),
        card("Over time", heatMap(step, 256)),
        stepsCard(step, links),
        aboutCard(step),
    );
    return { element, show() {} };
}
