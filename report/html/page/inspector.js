// The panel under the views of the code, which tells of the chosen function.
import { fill, make, swatch } from "./dom.js";
import { scrollToCurrentLine, sourcePane } from "./source.js";
import { spreadPane } from "./spread.js";
import { sayPlace, saySeconds, sayTenths } from "./units.js";

/** @param {import("./data.js").Step} step */
export function makeInspector(step) {
    const element = make("section", { class: "inspector", "aria-label": "Chosen function" });

    /** @param {import("./data.js").Routine} routine */
    function ranksPane(routine) {
        const body = make("div", { class: "pane-body" });
        /** @type {import("./data.js").Side[]} */
        const sides = ["inclusive", "exclusive"];
        const buttons = sides.map((side, i) =>
            make("button", { click: () => showSide(side) }, ["Total", "Self"][i]),
        );
        /** @param {import("./data.js").Side} shown */
        function showSide(shown) {
            buttons.forEach((button, i) => button.setAttribute("aria-pressed", String(sides[i] === shown)));
            fill(body, spreadPane(step, routine, shown));
        }
        showSide("inclusive");
        return make(
            "div",
            { class: "pane" },
            make("h3", {}, "Over ranks, from all callers", make("span", { class: "switch" }, ...buttons)),
            body,
        );
    }

    /**
     * @param {string} title
     * @param {number} time
     */
    const amount = (title, time) =>
        make(
            "span",
            { class: "amount" },
            `${title} `,
            make("b", {}, saySeconds(time)),
            ` ${sayTenths(time / step.total)}`,
        );

    /** @param {import("./data.js").Choice} choice */
    function show(choice) {
        const { routine } = choice;
        const heading = make(
            "header",
            {},
            make("h2", { title: routine.name }, swatch(routine.kind), routine.name),
            make(
                "span",
                { class: "where", title: routine.file },
                [routine.module, sayPlace(routine)].filter(Boolean).join(" · "),
            ),
            amount("Total", routine.inclusive.sum),
            amount("Self", routine.exclusive.sum),
        );
        const source = make("div", { class: "pane" }, ...sourcePane(step, choice));
        fill(element, [
            heading,
            make("div", { class: "panes" }, step.summary.ranks > 1 && ranksPane(routine), source),
        ]);
        scrollToCurrentLine(source);
    }

    return { element, show };
}
