// The top of the page: which run this is, the choice of step and of theme, and the list of keys.
import { make, plainTable } from "./dom.js";
import { sayCount, sayMany, saySeconds } from "./units.js";

const KEYS = [
    ["1 to 9", "Open a tab"],
    ["[ ]", "Open the tab before or after"],
    ["m, M", "Show the code in the next metric, or the one before"],
    ["/", "Search for a function, module or file; filter an analysis's tables"],
    ["Arrows", "Move in the flame graph, a table or a chart; open and close a row"],
    ["*", "Open a row and each first child under it"],
    ["Enter", "Zoom the flame graph in; open a row's place in the source"],
    ["Backspace, Esc", "Zoom out by a level, or all the way"],
    ["t", "Switch between light and dark"],
    ["?", "Show this list"],
];

export function switchTheme() {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme
        ? dataset.theme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
}

export function showKeys() {
    const rows = KEYS.map(([key, action]) => [make("kbd", {}, key), action]);
    const dialog = make(
        "dialog",
        { "aria-label": "Keys", close: () => dialog.remove() },
        plainTable(["Key", "Does"], rows),
        make("button", { click: () => dialog.close() }, "Close"),
    );
    document.body.append(dialog);
    dialog.showModal();
}

/** @param {import("./data.js").Step} step */
function runFacts({ summary, facts, bands }) {
    const measured =
        facts.step_ranks > summary.ranks
            ? `${sayCount(summary.ranks)} of ${sayMany(facts.step_ranks, "rank")}`
            : sayMany(summary.ranks, "rank");
    return [
        facts.scheduler && summary.job && `job ${summary.job}${summary.name && ` (${summary.name})`}`,
        `${measured} on ${summary.nodes === 1 ? bands[0].host : sayMany(summary.nodes, "node")}`,
        (facts.measured === null ? "" : `${saySeconds(facts.measured)} measured of `) +
            saySeconds(summary.elapsed),
        summary.ending,
    ]
        .filter(Boolean)
        .join(" · ");
}

/**
 * @param {import("./data.js").Step} step
 * @param {Map<string, () => void>} openers for each step that the page has
 */
export function makeHeader(step, openers) {
    const { program, step: name } = step.summary;
    const options = step.steps
        .filter((row) => openers.has(row.step))
        .map((row) =>
            make(
                "option",
                { value: row.step, selected: row.step === name ? "" : undefined },
                `Step ${row.step}: ${row.program}`,
            ),
        );
    const chooser = make(
        "select",
        { id: "step", "aria-label": "Step", change: (event) => openers.get(event.target.value)?.() },
        ...options,
    );
    return make(
        "header",
        { class: "top" },
        make(
            "span",
            { class: "brand" },
            make("span", { class: "logo" }, make("i"), make("i"), make("i")),
            "rankprof",
        ),
        make("h1", { title: program }, program),
        make("span", { class: "run" }, runFacts(step)),
        step.facts.step_count > 1 && chooser,
        make(
            "button",
            { class: "icon", click: switchTheme, title: "Light or dark (t)", "aria-label": "Switch theme" },
            make("i", { class: "half-moon" }),
        ),
        make("button", { class: "icon", click: showKeys, title: "Keys (?)", "aria-label": "Show keys" }, "?"),
    );
}
