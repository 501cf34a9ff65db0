// The inspector's source pane: the lines around a place, each with its share of the time.
import { heaviest } from "./data.js";
import { aside, cssPercent, make } from "./dom.js";
import { sayPlace, sayTenths } from "./units.js";

/** @typedef {import("./data.js").Step} SourceStep */
/** @typedef {import("./data.js").Line} SourceLine */
/** @typedef {{place: import("./data.js").Place, isCall: boolean}} Shown */

const LINES_AROUND = 400;

/**
 * A function's hottest line; for one that has none, such as a library's, the nearest call that has a line.
 * @param {SourceStep} step
 * @param {import("./data.js").Choice} choice
 * @returns {Shown | null}
 */
export function placeToShow(step, { routine, path, place }) {
    if (place?.line) {
        const line = step.lines.find((each) => each.file === place.file && each.line === place.line);
        return { place, isCall: line ? line.function !== routine.id : place.file !== routine.file };
    }
    const hottest = heaviest(
        step.lines.filter((line) => line.function === routine.id),
        (line) => line.inclusive,
    );
    const own = hottest ?? (routine.file && routine.line ? routine : null);
    /** @type {import("./data.js").Path[]} */
    const calls = [];
    /** @type {import("./data.js").Path | null | undefined} */
    let call = path ?? heaviest(routine.paths, (each) => each.inclusive.sum);
    for (; call; call = call.parent) if (call.file && call.line) calls.push(call);
    const shown =
        own && step.source.has(own.file)
            ? own
            : (calls.find(({ file }) => step.source.has(file)) ?? own ?? calls[0]);
    return shown ? { place: shown, isCall: shown !== own } : null;
}

/**
 * @param {SourceStep} step
 * @param {SourceLine | undefined} line
 * @param {import("./data.js").Side} side
 */
function shareCell(step, line, side) {
    const time = line?.[side];
    return make(
        "td",
        { class: "number", title: time ? step.metric.say(time) : undefined },
        time ? sayTenths(time / step.total) : "",
    );
}

/**
 * @param {SourceStep} step
 * @param {import("./data.js").Place} place
 */
function sourceRows(step, place) {
    const times = new Map(
        step.lines.filter(({ file }) => file === place.file).map((line) => [line.line, line]),
    );
    const texts = new Map(step.source.get(place.file)?.map((row) => [row.line, row.text]));
    const numbers = [...new Set([...texts.keys(), ...times.keys()])].sort((a, b) => a - b);
    const middle = numbers.findIndex((number) => number >= Number(place.line));
    const most = heaviest([...times.values()], (line) => line.inclusive)?.inclusive ?? 1;
    return numbers
        .slice(Math.max(0, middle - LINES_AROUND), middle + LINES_AROUND)
        .map((number, i, shown) => {
            const line = times.get(number);
            const marks = [
                number === place.line && "current",
                i && texts.size && shown[i - 1] + 1 < number && "after-gap",
            ];
            return make(
                "tr",
                {
                    class: marks.filter(Boolean).join(" "),
                    style: `--heat:${cssPercent((line?.inclusive ?? 0) / most)}`,
                },
                shareCell(step, line, "inclusive"),
                shareCell(step, line, "exclusive"),
                make("th", { scope: "row", class: "number" }, String(number)),
                make("td", { class: "code" }, texts.get(number)),
            );
        });
}

/** @param {Shown | null} shown */
export function sourceTitle(shown) {
    if (!shown) return "Source";
    return make(
        "span",
        { title: shown.place.file },
        shown.isCall ? "Called under " : "Source ",
        make("code", {}, sayPlace(shown.place)),
    );
}

/**
 * @param {SourceStep} step
 * @param {import("./data.js").Routine} routine
 * @param {Shown | null} shown
 */
export function sourcePane(step, { module }, shown) {
    if (!shown)
        return aside(
            module
                ? `No lines are known in ${module}. They come from debug information: build with -g.`
                : "This has no place in the source.",
        );
    const titles = ["Total", "Self", "Line"].map((title) =>
        make("th", { scope: "col", class: "number" }, title),
    );
    const about = step.source.has(shown.place.file) ? "" : "The text of this file is not in the page.";
    const table = make(
        "table",
        {},
        make("thead", {}, make("tr", {}, ...titles, make("td", {}, about))),
        make("tbody", {}, ...sourceRows(step, shown.place)),
    );
    return make("div", { class: "source", tabindex: 0, role: "region", "aria-label": "Source" }, table);
}

/**
 * Has its effect once the pane is on the page.
 * @param {HTMLElement} pane
 */
export function scrollToCurrentLine(pane) {
    const [box, line] = [pane.querySelector(".source"), pane.querySelector(".current")];
    if (box && line instanceof HTMLElement) box.scrollTop = line.offsetTop - box.clientHeight / 2;
}
