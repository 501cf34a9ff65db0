// Puts the page together, and keeps the step, the view, the metric and the chosen function in its address.
import { addressParts, addressWith } from "./address.js";
import { makeAnalysis } from "./analysis.js";
import { findRoutines, groupBy, readMetric, readStep, routineAt } from "./data.js";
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
 * @property {boolean} [ofCode] it has the search, the choice of metric and the inspector
 * @property {boolean} [ofAnalysis] the search filters its tables
 * @property {(step: import("./data.js").Step) => import("./data.js").CodeView} create
 */

const CPU_TIME = "cpu_time";
const WALL_TIME = "wall_time";

/** @type {ViewKind[]} */
const VIEWS = [
    { name: "summary", title: "Summary", create: (step) => makeSummary(step, pageLinks) },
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

/** @type {import("./summary.js").Links} */
const pageLinks = {
    inspect: (choice) => inspect(choice, CPU_TIME),
    opener(place, analysis) {
        const own = opened.step.otherMetrics.filter((metric) => metric.kept && metric.analysis === analysis);
        for (const metric of place.line ? [...own.map(({ name }) => name), CPU_TIME] : []) {
            const routine = routineAt(inMetric(metric).step, place);
            if (routine) return () => inspect({ routine, place }, metric);
        }
    },
    openMetric(metric) {
        go({ view: "flame", metric, function: null });
        focusView();
    },
    openSection: (analysis) => openView(sectionName(analysis)),
    viewText: (view) => elementText("view", view),
    steps: stepOpeners,
};

const searchBox = make("input", { type: "search", input: () => showView() });
const metricChooser = make("select", {
    "aria-label": "Metric",
    title: "Metric (m)",
    change: (event) => go({ metric: event.target.value }),
});
const tabList = make("div", { role: "tablist", "aria-label": "Views" });
const panel = make("main", { role: "tabpanel" });
const masthead = make("div");

/** @param {string} analysis its title */
const sectionName = (analysis) => analysis.toLowerCase().replace(/\W/g, "");

/**
 * Of the step that is open.
 * @param {"view" | "metric"} kind
 * @param {string} name
 */
function elementText(kind, name) {
    const scripts = [...document.scripts];
    const step = scripts.find(({ dataset }) => dataset.step === opened.name)?.dataset.of;
    return String(scripts.find(({ dataset }) => dataset.of === step && dataset[kind] === name)?.text);
}

/** @param {import("./data.js").Step} step */
const openCode = (step) => ({
    step,
    inspector: makeInspector(step, (choice) => {
        chooseRoutine(choice);
        showView();
    }),
    /** @type {Map<ViewKind, import("./data.js").CodeView>} */
    views: new Map(),
    choice: /** @type {import("./data.js").Choice | null} */ (null),
});

/** @param {import("./data.js").Row} metric */
const metricOption = ({ name, title }) => make("option", { value: name }, title);

/** @param {string} name */
function openStep(name) {
    const step = readStep(String(stepTexts.get(name)));
    document.title = `${step.summary.program} · rankprof`;
    document.body.style.setProperty("--rank-digits", String(String(step.bands.at(-1)?.last).length));
    const chooserHadFocus = document.activeElement?.id === "step";
    fill(masthead, [makeHeader(step, stepOpeners)]);
    if (chooserHadFocus) document.getElementById("step")?.focus();

    /** @type {ViewKind[]} */
    const sections = step.sections.map((section) => ({
        name: sectionName(section.analysis),
        title: section.analysis,
        ofAnalysis: true,
        create: () => makeAnalysis(step, section, pageLinks),
    }));
    const kinds = [...VIEWS, ...sections];
    const tabs = kinds.map(({ name: view, title, ofAnalysis }) =>
        make(
            "button",
            { role: "tab", class: ofAnalysis ? "of-analysis" : undefined, click: () => go({ view }) },
            title,
        ),
    );
    fill(tabList, tabs);
    const metrics = step.otherMetrics.filter(({ kept }) => kept);
    const groups = [...groupBy(metrics, (metric) => metric.analysis)].map(([label, group]) =>
        make("optgroup", { label }, ...group.map(metricOption)),
    );
    fill(metricChooser, [metricOption(step.metric), ...groups]);
    return {
        name,
        step,
        kinds,
        tabs,
        metrics: [CPU_TIME, ...metrics.map((metric) => metric.name)],
        codes: new Map([[CPU_TIME, openCode(step)]]),
    };
}

/** @type {ReturnType<typeof openStep>} */
let opened;
/** @type {ReturnType<typeof openCode>} In the metric that is shown. */
let shownCode;
let shownView = VIEWS[0];

/** @param {string} metric */
function inMetric(metric) {
    const code = opened.codes.get(metric) ?? openCode(readMetric(opened.step, elementText("metric", metric)));
    opened.codes.set(metric, code);
    return code;
}

/** @param {Record<string, string | null>} changes */
function go(changes) {
    history.pushState(null, "", addressWith(changes));
    followAddress();
}

/** @param {import("./data.js").Choice} choice */
function chooseRoutine(choice) {
    shownCode.choice = choice;
    shownCode.inspector.show(choice);
    history.replaceState(null, "", addressWith({ function: String(choice.routine.id) }));
}

/**
 * @param {import("./data.js").Choice} choice
 * @param {string} metric
 */
function inspect(choice, metric) {
    inMetric(metric).choice = choice;
    searchBox.value = "";
    go({
        view: "flame",
        metric: opened.metrics.length > 1 ? metric : null,
        function: String(choice.routine.id),
    });
    focusView();
}

const shownTab = () => opened.tabs[opened.kinds.indexOf(shownView)];

function focusView() {
    const target = panel.querySelector(shownView.ofAnalysis ? ".grid" : "[tabindex]");
    if ((shownView.ofCode || shownView.ofAnalysis) && target instanceof HTMLElement)
        target.focus({ preventScroll: true });
    else shownTab().focus();
}

function showView() {
    const { step, views, choice } = shownCode;
    views.get(shownView)?.show(findRoutines(step, searchBox.value), choice, searchBox.value);
}

/** @param {ViewKind} before the view that was shown until now */
function showControls(before) {
    for (const tab of opened.tabs) {
        tab.setAttribute("aria-selected", String(tab === shownTab()));
        tab.tabIndex = tab === shownTab() ? 0 : -1;
    }
    shownTab().scrollIntoView({ block: "nearest", inline: "nearest" });
    if (before !== shownView && (before.ofAnalysis || shownView.ofAnalysis)) searchBox.value = "";
    searchBox.hidden = !shownView.ofCode && !shownView.ofAnalysis;
    searchBox.ariaLabel = shownView.ofAnalysis ? "Filter rows" : "Search functions";
    searchBox.placeholder = `${searchBox.ariaLabel}  /`;
    metricChooser.hidden = !shownView.ofCode || opened.metrics.length < 2;
    metricChooser.value = shownCode.step.metric.name;
}

function followAddress() {
    const parts = addressParts();
    const names = [...stepTexts.keys()];
    const name = names.find((each) => each === parts.get("step")) ?? names[names.length - 1];
    if (opened?.name !== name) opened = openStep(name);
    const before = shownView;
    shownView = opened.kinds.find((view) => view.name === parts.get("view")) ?? VIEWS[0];
    const wanted = shownView.ofCode ? [parts.get("metric"), WALL_TIME] : [];
    shownCode = inMetric(wanted.find((metric) => opened.metrics.includes(metric)) ?? CPU_TIME);

    const { step, views, inspector } = shownCode;
    const named = step.routines.get(Number(parts.get("function") ?? NaN));
    const routine = named ?? step.routines.get(step.hotspotIds[0]);
    if (routine !== shownCode.choice?.routine)
        shownCode.choice = routine ? { routine, byDefault: !named } : null;
    const view = views.get(shownView) ?? shownView.create(step);
    views.set(shownView, view);
    showControls(before);
    hideTooltip();
    const inspected = shownView.ofCode && shownCode.choice;
    panel.className = shownView.ofCode ? "of-code" : "";
    panel.setAttribute("aria-label", shownView.title);
    fill(panel, [view.element, inspected && inspector.element]).scrollTop = 0;
    if (inspected) inspector.show(inspected);
    showView();
}

/** @param {string | undefined} view */
function openView(view) {
    if (!view) return;
    go({ view });
    focusView();
}

/**
 * Round the end if need be.
 * @template Item
 * @param {Item[]} items
 * @param {Item} item
 * @param {number} by
 */
const neighbour = (items, item, by) => items[(items.indexOf(item) + by + items.length) % items.length];

/** @param {number} by */
function moveTab(by) {
    go({ view: neighbour(opened.kinds, shownView, by).name });
    shownTab().focus();
}

/** @param {number} by */
function moveMetric(by) {
    if (metricChooser.hidden) return;
    go({ metric: neighbour(opened.metrics, metricChooser.value, by) });
    focusView();
}

function startSearch() {
    if (searchBox.hidden) go({ view: "flame" });
    searchBox.select();
    searchBox.focus();
}

onKeys(tabList, { ArrowLeft: () => moveTab(-1), ArrowRight: () => moveTab(1) });
onKeys(searchBox, { Enter: focusView, ArrowDown: focusView });
onKeys(document.documentElement, {
    ...Object.fromEntries([..."123456789"].map((key, i) => [key, () => openView(opened.kinds[i]?.name)])),
    "[": () => openView(neighbour(opened.kinds, shownView, -1).name),
    "]": () => openView(neighbour(opened.kinds, shownView, 1).name),
    m: () => moveMetric(1),
    M: () => moveMetric(-1),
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

const controls = make("div", { class: "controls" }, metricChooser, searchBox);
document.getElementById("plain")?.replaceWith(masthead, make("nav", {}, tabList, controls), panel);
followAddress();
