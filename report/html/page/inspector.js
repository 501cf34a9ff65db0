// The panel under the views of the code, which tells of the chosen function.
import { callsPane } from "./calls.js";
import { fill, make, swatch, switchOf } from "./dom.js";
import { placeToShow, scrollToCurrentLine, sourcePane, sourceTitle } from "./source.js";
import { spreadPane } from "./spread.js";
import { sayPlace, sayTenths } from "./units.js";

/**
 * @typedef {object} PaneSide One of the things between which a pane can switch.
 * @property {string} name on its button
 * @property {import("./dom.js").Child} title
 * @property {() => import("./dom.js").Child[]} draw
 */

/**
 * @param {PaneSide[]} sides
 * @param {number} first
 * @param {(index: number) => void} remember
 */
function switchedPane(sides, first, remember) {
    const title = make("h3");
    const body = make("div", { class: "pane-body" });
    /** @param {number} shown */
    function showSide(shown) {
        fill(title, [sides[shown].title]);
        scrollToCurrentLine(fill(body, sides[shown].draw()));
    }
    const buttons = switchOf(
        sides.map(({ name }) => name),
        first,
        (index) => {
            remember(index);
            showSide(index);
        },
    );
    showSide(first);
    return make("div", { class: "pane" }, make("header", {}, title, buttons), body);
}

/**
 * @param {import("./data.js").Step} step
 * @param {(choice: import("./data.js").Choice) => void} choose
 */
export function makeInspector(step, choose) {
    const element = make("section", { class: "inspector", "aria-label": "Chosen function", tabindex: -1 });
    let rankSide = 0;
    let prefersCalls = false;

    /** @param {import("./data.js").Routine} routine */
    function ranksPane(routine) {
        const title = "Over ranks, from all callers";
        const sides = [
            { name: "Total", title, draw: () => spreadPane(step, routine, "inclusive") },
            { name: "Self", title, draw: () => spreadPane(step, routine, "exclusive") },
        ];
        return switchedPane(sides, rankSide, (index) => (rankSide = index));
    }

    /** @param {import("./data.js").Choice} choice */
    function codePane(choice) {
        const shown = placeToShow(step, choice);
        /** @param {import("./data.js").Choice} next */
        function follow(next) {
            prefersCalls = true;
            choose(next);
            element.focus();
        }
        const sides = [
            {
                name: "Source",
                title: sourceTitle(shown),
                draw: () => [sourcePane(step, choice.routine, shown)],
            },
            {
                name: "Calls",
                title: "Callers and callees",
                draw: () => [callsPane(step, choice.routine, follow)],
            },
        ];
        return switchedPane(sides, Number(prefersCalls || !shown), (index) => (prefersCalls = index === 1));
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
            make("b", {}, step.metric.say(time)),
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
        const panes = make(
            "div",
            { class: "panes" },
            step.summary.ranks > 1 && ranksPane(routine),
            codePane(choice),
        );
        scrollToCurrentLine(fill(element, [heading, panes]));
    }

    return { element, show };
}
