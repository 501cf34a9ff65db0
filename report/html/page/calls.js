// The inspector's lists of who calls a function and what it calls.
import { groupBy, timeUnder } from "./data.js";
import { link, make, meter, swatch } from "./dom.js";
import { sayCount } from "./units.js";

const CALLS_LISTED = 100;

/**
 * @param {import("./data.js").Step} step
 * @param {import("./data.js").Routine} routine
 * @param {(choice: import("./data.js").Choice) => void} follow
 */
export function callsPane(step, routine, follow) {
    /**
     * @param {string} title
     * @param {Map<import("./data.js").Routine | undefined, import("./data.js").Path[]>} calls
     */
    function list(title, calls) {
        const rows = [...calls].flatMap(([other, paths]) =>
            other ? [{ other, time: timeUnder(paths) }] : [],
        );
        const items = rows
            .sort((a, b) => b.time - a.time)
            .slice(0, CALLS_LISTED)
            .map(({ other, time }) =>
                make(
                    "li",
                    {},
                    swatch(other.kind),
                    link(other.label, () => follow({ routine: other })),
                    step.metric.say(time),
                    meter(time / routine.inclusive.sum, other.kind),
                ),
            );
        const more = rows.length - items.length;
        const rest = more ? `and ${sayCount(more)} more` : rows.length ? "" : "None";
        return make(
            "div",
            {},
            make("h4", {}, title, step.pruned.paths > 0 && ", without pruned paths"),
            make("ul", {}, ...items, rest && make("li", { class: "aside" }, rest)),
        );
    }

    const callees = step.paths.filter((path) => path.parent?.routine === routine);
    return make(
        "div",
        { class: "calls" },
        list(
            "Called by",
            groupBy(routine.paths, (path) => path.parent?.routine),
        ),
        list(
            "Calls",
            groupBy(callees, (path) => path.routine),
        ),
    );
}
