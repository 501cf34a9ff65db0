// The flame graph: callers above their callees, each as wide as its time. Calls from different lines of one
// function are merged.
import { groupBy, sumOf, timeUnder } from "./data.js";
import { KIND_TITLES, aside, clampIndex, cssPercent, fill, legend, make, onKeys } from "./dom.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { sayMany, sayTenths } from "./units.js";

/**
 * @typedef {object} Frame
 * @property {Frame | null} parent
 * @property {Frame[]} children
 * @property {import("./data.js").Path[]} paths those merged into it; none for the root and for pruned time
 * @property {string} label
 * @property {string} kind
 * @property {number} depth
 * @property {number} start the time to its left
 * @property {number} time
 */

const FRAME_HEIGHT = 22;
const CHARACTER_WIDTH = 6.8;
/** As shares of the width. Narrower frames are drawn on zooming in. */
const NARROWEST_FRAME = 0.001;
const NARROWEST_LABEL = 0.022;

/** @type {(left: number, width: number, depth: number) => string} */
const placeFrame = (left, width, depth) =>
    `left:${cssPercent(left)};width:${cssPercent(width)};top:${depth * FRAME_HEIGHT}px`;

/**
 * A name that is too long loses its outer namespaces first, as its end tells the most.
 * @param {string} label
 * @param {number} pixels
 */
function fitLabel(label, pixels) {
    const parts = label.replace(/<.*>/, (inner) => inner.replaceAll("::", "\0")).split("::");
    while (parts.length > 1 && parts.join("::").length * CHARACTER_WIDTH > pixels) parts.shift();
    return parts.join("::").replaceAll("\0", "::");
}

/**
 * @param {Frame} frame
 * @param {import("./data.js").Path[]} callees
 * @param {number} pruned
 */
function addChildFrames(frame, callees, pruned) {
    const common = { parent: frame, depth: frame.depth + 1, start: 0 };
    frame.children = [...groupBy(callees, (path) => path.routine)].map(([{ label }, paths]) => ({
        ...common,
        children: [],
        paths,
        label,
        kind: paths[0].kind,
        time: sumOf(paths, (path) => path.inclusive.sum),
    }));
    frame.children.sort((a, b) => b.time - a.time);
    if (pruned)
        frame.children.push({
            ...common,
            children: [],
            paths: [],
            label: "<pruned>",
            kind: "pruned",
            time: pruned,
        });
    let { start } = frame;
    for (const child of frame.children) {
        child.start = start;
        start += child.time;
    }
}

/**
 * The root comes first.
 * @param {import("./data.js").Step} step
 */
function framesOf(step) {
    /** @type {Frame[]} */
    const frames = [
        {
            parent: null,
            children: [],
            paths: [],
            label: `All ${step.metric.title}`,
            kind: "root",
            depth: 0,
            start: 0,
            time: step.total,
        },
    ];
    for (const frame of frames) {
        if (!frame.parent) addChildFrames(frame, step.roots, step.pruned.root_time);
        else
            addChildFrames(
                frame,
                frame.paths.flatMap((path) => path.children),
                sumOf(frame.paths, (path) => path.pruned),
            );
        for (const child of frame.children) frames.push(child);
    }
    return frames;
}

/**
 * @param {import("./data.js").Step} step
 * @param {Frame} frame
 */
function describeFrame(step, { time, paths, kind }) {
    const total = `Total ${step.metric.say(time)}, ${sayTenths(time / step.total)} of the ${step.metric.title}`;
    if (kind === "pruned") return [total, "Call paths that are too light for this page to hold"];
    if (!paths.length) return [total];
    const { routine, inlined } = paths[0];
    return [
        total,
        `Self ${step.metric.say(sumOf(paths, (path) => path.exclusive))}`,
        routine.module + (inlined ? ", inlined" : ""),
    ];
}

/**
 * @param {import("./data.js").Step} step
 * @param {(choice: import("./data.js").Choice) => void} choose
 * @returns {import("./data.js").CodeView}
 */
export function makeFlameGraph(step, choose) {
    const frames = framesOf(step);
    const [root] = frames;
    let zoomed = root;
    let current = root;
    /** @type {Set<import("./data.js").Routine> | null} */
    let found = null;
    /** @type {Map<Frame, HTMLElement>} */
    const drawn = new Map();

    const canvas = make("div", { class: "frames" });
    const graph = make(
        "div",
        { class: "flame", tabindex: 0, role: "tree", "aria-label": "Flame graph" },
        canvas,
    );
    const status = aside();
    const reset = make(
        "button",
        {
            click: () => {
                zoom(root);
                graph.focus();
            },
        },
        "Reset zoom",
    );
    const kinds = Object.keys(KIND_TITLES).filter((kind) => frames.some((frame) => frame.kind === kind));
    const element = make(
        "div",
        { class: "view" },
        make("div", { class: "toolbar" }, legend(kinds), status, reset),
        graph,
    );

    /**
     * @param {Frame} frame
     * @param {number} left
     * @param {number} width
     */
    function drawFrame(frame, left, width) {
        const routine = frame.paths[0]?.routine;
        const marks = [
            "frame",
            frame.depth < zoomed.depth && "above",
            found && (found.has(routine) ? "found" : "faded"),
        ];
        const box = make(
            "div",
            {
                id: `frame-${drawn.size}`,
                class: marks.filter(Boolean).join(" "),
                role: "treeitem",
                "aria-level": frame.depth + 1,
                "aria-label": `${frame.label}, ${sayTenths(frame.time / step.total)}`,
                "data-kind": frame.kind,
                style: `${placeFrame(left, width, frame.depth)};--shade:${(routine?.id ?? 0) % 4}`,
                pointermove: (event) =>
                    showTooltip(event, routine?.name ?? frame.label, describeFrame(step, frame)),
                click: (event) => (event.detail > 1 ? zoom(frame) : select(frame)),
            },
            width >= NARROWEST_LABEL &&
                make(
                    "span",
                    {},
                    fitLabel(frame.label, width * innerWidth),
                    make("small", {}, sayTenths(frame.time / step.total)),
                ),
        );
        drawn.set(frame, box);
    }

    /**
     * Stands in for callees that are too narrow to draw, whose place would otherwise look like their caller's own
     * time. They are neighbours, as the widest come first.
     * @param {Frame[]} narrow
     */
    function drawCrowd(narrow) {
        const time = sumOf(narrow, (frame) => frame.time);
        if (time < NARROWEST_FRAME * zoomed.time) return null;
        const title = sayMany(narrow.length, "narrow call");
        const lines = [`Total ${step.metric.say(time)}`, "Zoom in, or see them in the top-down view"];
        const [{ start, depth, kind }] = narrow;
        const anyFound = narrow.some(({ paths }) => found?.has(paths[0].routine));
        return make("div", {
            class: `frame crowd${found && !anyFound ? " faded" : ""}`,
            "data-kind": kind,
            style: placeFrame((start - zoomed.start) / zoomed.time, time / zoomed.time, depth),
            pointermove: (event) => showTooltip(event, title, lines),
        });
    }

    function draw() {
        drawn.clear();
        const crowds = [];
        for (let above = zoomed.parent; above; above = above.parent) drawFrame(above, 0, 1);
        const visible = zoomed.time > 0 ? [zoomed] : [];
        for (const frame of visible) {
            drawFrame(frame, (frame.start - zoomed.start) / zoomed.time, frame.time / zoomed.time);
            const narrow = [];
            for (const child of frame.children) {
                if (child.time >= NARROWEST_FRAME * zoomed.time) visible.push(child);
                else if (child.paths.length) narrow.push(child);
            }
            crowds.push(drawCrowd(narrow));
        }
        fill(canvas, [...drawn.values(), ...crowds]).style.height =
            `${((visible.at(-1)?.depth ?? 0) + 2) * FRAME_HEIGHT}px`;
        reset.disabled = zoomed === root;
        mark(current);
    }

    /** @param {Frame} frame */
    function mark(frame) {
        drawn.get(current)?.removeAttribute("aria-selected");
        current = frame;
        drawn.get(frame)?.setAttribute("aria-selected", "true");
        graph.setAttribute("aria-activedescendant", drawn.get(frame)?.id ?? "");
    }

    /** @param {Frame | null | undefined} frame */
    function select(frame) {
        if (!frame || !drawn.has(frame)) return;
        mark(frame);
        drawn.get(frame)?.scrollIntoView({ block: "nearest" });
        if (frame.paths.length) choose({ routine: frame.paths[0].routine, path: frame.paths[0] });
    }

    /** @param {Frame} frame */
    function zoom(frame) {
        zoomed = frame;
        hideTooltip();
        draw();
    }

    /** @param {number} by */
    function moveAcross(by) {
        const level = [...drawn.keys()].filter((frame) => frame.depth === current.depth);
        select(level[clampIndex(level.indexOf(current) + by, level.length - 1)]);
    }

    graph.addEventListener("pointerleave", hideTooltip);
    onKeys(graph, {
        ArrowUp: () => select(current.parent),
        ArrowDown: () => select(current.children.find((child) => drawn.has(child))),
        ArrowLeft: () => moveAcross(-1),
        ArrowRight: () => moveAcross(1),
        Enter: () => zoom(current),
        Backspace: () => zoom(zoomed.parent ?? root),
        Escape: () => zoom(root),
    });

    function sayStatus() {
        if (!found) return "Click to inspect, double-click to zoom";
        const share = timeUnder(step.paths.filter((path) => found?.has(path.routine))) / step.total;
        return `${sayMany(found.size, "function")} found, with ${step.pruned.paths ? "at least " : ""}${sayTenths(share || 0)} of the ${step.metric.title}`;
    }

    return {
        element,
        show(newFound, choice) {
            found = newFound;
            status.textContent = sayStatus();
            const chosen = frames.filter(({ paths }) =>
                choice?.path ? paths.includes(choice.path) : choice && paths[0]?.routine === choice.routine,
            );
            current = chosen.sort((a, b) => b.time - a.time)[0] ?? root;
            draw();
            if (!drawn.has(current)) mark(zoomed);
            drawn.get(current)?.scrollIntoView({ block: "nearest" });
        },
    };
}
