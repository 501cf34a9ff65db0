// Puts the page together, and keeps the step, the view and the chosen function in its address.
import { findRoutines, readStep } from "./data.js";
import { fill, make, onKeys } from "./dom.js";
import { makeFlameGraph } from "./flame.js";
import { makeHeader, showKeys, switchTheme } from "./header.js";
import { makeInspector } from "./inspector.js";
import { makeRanks } from "./ranks.js";
import { makeSummary } from "./summary.js";
import { hideTooltip } from "./tooltip.js";
import { makeBottomUp, makeFlat, makeTopDown } from "./trees.js";

/**
 * @typedef {object} ViewKind
 * @property {string} name in the address
 * @property {string} title
 * @property {boolean} [ofCode] it has the search and the inspector
 * @property {(step: import("./data.js").Step) => import("./data.js").CodeView} create
 */

/** @type {ViewKind[]} */
const VIEWS = [
    {
        name: "summary",
        title: "Summary",
        create: (step) => makeSummary(step, { inspect, steps: stepOpeners }),
    },
    {
        name: "flame",
        title: "Flame graph",
        ofCode: true,
        create: (step) => makeFlameGraph(step, chooseRoutine),
    },
    { name: "top-down", title: "Top-down", ofCode: true, create: (step) => makeTopDown(step, chooseRoutine) },
    {
        name: "bottom-up",
        title: "Bottom-up",
        ofCode: true,
        create: (step) => makeBottomUp(step, chooseRoutine),
    },
    { name: "functions", title: "Functions", ofCode: true, create: (step) => makeFlat(step, chooseRoutine) },
    { name: "ranks", title: "Ranks", create: makeRanks },
];

/** Each step's tables, unread until they are wanted. The step to open first comes last. */
const stepTexts = new Map(
    [...document.scripts]
        .filter(({ dataset }) => "step" in dataset)
        .map(({ dataset, text }) => [String(dataset.step), text]),
);
const stepOpeners = new Map(
    [...stepTexts.keys()].map((name) => [name, () => go({ step: name, function: null })]),
);

const searchBox = make("input", {
    type: "search",
    placeholder: "Search functions  /",
    "aria-label": "Search functions",
    input: () => showView(),
});
const tabs = VIEWS.map(({ name, title }) =>
    make("button", { role: "tab", click: () => go({ view: name }) }, title),
);
const tabList = make("div", { role: "tablist", "aria-label": "Views" }, ...tabs);
const panel = make("main", { role: "tabpanel" });
const masthead = make("div");

/** @param {string} name */
function openStep(name) {
    const step = readStep(String(stepTexts.get(name)));
    document.title = `${step.summary.program} · rankprof`;
    document.body.style.setProperty("--rank-digits", String(String(step.bands.at(-1)?.last).length));
    const chooserHadFocus = document.activeElement?.id === "step";
    fill(masthead, [makeHeader(step, stepOpeners)]);
    if (chooserHadFocus) document.getElementById("step")?.focus();
    return {
        name,
        step,
        inspector: makeInspector(step, (choice) => {
            chooseRoutine(choice);
            showView();
        }),
        /** @type {Map<ViewKind, import("./data.js").CodeView>} */
        views: new Map(),
        choice: /** @type {import("./data.js").Choice | null} */ (null),
    };
}

/** @type {ReturnType<typeof openStep>} */
let opened;
let shownView = VIEWS[0];

const addressParts = () => new URLSearchParams(location.hash.slice(1));

/** @param {Record<string, string | null>} changes */
function addressWith(changes) {
    const parts = addressParts();
    for (const [name, value] of Object.entries(changes)) {
        if (value === null) parts.delete(name);
        else parts.set(name, value);
    }
    return new URL(`#${parts}`, location.href);
}

/** @param {Record<string, string | null>} changes */
function go(changes) {
    history.pushState(null, "", addressWith(changes));
    followAddress();
}

/** @param {import("./data.js").Choice} choice */
function chooseRoutine(choice) {
    opened.choice = choice;
    opened.inspector.show(choice);
    history.replaceState(null, "", addressWith({ function: String(choice.routine.id) }));
}

/** @param {import("./data.js").Choice} choice */
function inspect(choice) {
    opened.choice = choice;
    searchBox.value = "";
    go({ view: "flame", function: String(choice.routine.id) });
    focusView();
}

function focusView() {
    const target = panel.querySelector("[tabindex]");
    if (shownView.ofCode && target instanceof HTMLElement) target.focus();
    else tabs[VIEWS.indexOf(shownView)].focus();
}

function showView() {
    opened.views.get(shownView)?.show(findRoutines(opened.step, searchBox.value), opened.choice);
}

function followAddress() {
    const parts = addressParts();
    const names = [...stepTexts.keys()];
    const name = names.find((each) => each === parts.get("step")) ?? names[names.length - 1];
    if (opened?.name !== name) opened = openStep(name);
    const { step, views, inspector } = opened;
    const named = step.routines.get(Number(parts.get("function") ?? NaN));
    const routine = named ?? step.routines.get(step.hotspotIds[0]);
    if (routine !== opened.choice?.routine) opened.choice = routine ? { routine, byDefault: !named } : null;

    shownView = VIEWS.find((view) => view.name === parts.get("view")) ?? VIEWS[0];
    const view = views.get(shownView) ?? shownView.create(step);
    views.set(shownView, view);
    tabs.forEach((tab, i) => {
        tab.setAttribute("aria-selected", String(VIEWS[i] === shownView));
        tab.tabIndex = VIEWS[i] === shownView ? 0 : -1;
    });
    searchBox.hidden = !shownView.ofCode;
    hideTooltip();
    const inspected = shownView.ofCode && opened.choice;
    panel.className = shownView.ofCode ? "of-code" : "";
    panel.setAttribute("aria-label", shownView.title);
    fill(panel, [view.element, inspected && inspector.element]).scrollTop = 0;
    if (inspected) inspector.show(inspected);
    showView();
}

/** @param {number} by */
function moveTab(by) {
    const tab = tabs[(VIEWS.indexOf(shownView) + by + tabs.length) % tabs.length];
    tab.click();
    tab.focus();
}

function startSearch() {
    if (!shownView.ofCode) go({ view: "flame" });
    searchBox.select();
    searchBox.focus();
}

/** @param {ViewKind} view */
const viewKey = (view) => () => {
    go({ view: view.name });
    focusView();
};

onKeys(tabList, { ArrowLeft: () => moveTab(-1), ArrowRight: () => moveTab(1) });
onKeys(searchBox, { Enter: focusView, ArrowDown: focusView });
onKeys(document.documentElement, {
    ...Object.fromEntries(VIEWS.map((view, i) => [i + 1, viewKey(view)])),
    "/": startSearch,
    t: switchTheme,
    "?": showKeys,
});
// What is typed into a field or a dialog is not a command.
document.body.addEventListener("keydown", (event) => {
    if (event.target instanceof Element && event.target.closest("input, select, dialog[open]"))
        event.stopPropagation();
});
addEventListener("popstate", followAddress);

document.getElementById("plain")?.replaceWith(masthead, make("nav", {}, tabList, searchBox), panel);
followAddress();
