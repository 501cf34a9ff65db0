// The top-down, bottom-up and flat tables of functions.
import { whisker } from "./chart.js";
import { groupBy, heaviest, sumOf, timeUnder } from "./data.js";
import { aside, make, meter, swatch } from "./dom.js";
import { makeGrid } from "./grid.js";
import { sayExcess, sayMany, sayPlace, sayTenths } from "./units.js";

/** @typedef {import("./data.js").Step} TreeStep */
/** @typedef {import("./data.js").Path} TreePath */
/** @typedef {(choice: import("./data.js").Choice) => void} Chooser */
/**
 * @typedef {object} Entry A row.
 * @property {import("./data.js").Routine} [routine] absent in a row of pruned time
 * @property {TreePath} [path]
 * @property {string} [label] in place of the function's
 * @property {string} kind
 * @property {string} where
 * @property {number} exclusive NaN where it is not known
 * @property {number} inclusive likewise
 * @property {import("./data.js").Statistic} [spread]
 * @property {() => Entry[]} [findChildren]
 * @property {Entry[]} [children] once they have been found
 */

/** Less than this is what rounding leaves of a difference. */
const LEAST_SECONDS = 1e-6;

/**
 * Counts are not rounded, so they may need more pixels than times.
 * @param {TreeStep} step
 */
const extraWidth = ({ metric, total }) => 8 * Math.max(0, metric.say(total).length - 7);

/** @param {Entry} entry */
const childEntries = (entry) => (entry.children ??= entry.findChildren?.() ?? []);

/**
 * @param {number} exclusive
 * @param {number} inclusive
 * @param {string} label
 * @returns {Entry}
 */
const prunedEntry = (exclusive, inclusive, label = "<pruned>") => ({
    label,
    kind: "pruned",
    where: "too light for this page",
    exclusive,
    inclusive,
});

/**
 * @param {TreeStep} step
 * @param {string} title
 * @param {import("./data.js").Side} side
 * @returns {import("./grid.js").GridColumn<Entry>}
 */
function timeColumn(step, title, side) {
    return {
        title,
        hint: `The ${step.metric.title} ${side === "inclusive" ? "with all that it calls" : "in the function itself"}, summed over the ranks`,
        width: `${200 + extraWidth(step)}px`,
        isNumber: true,
        key: (entry) => entry[side] || 0,
        cell: ({ [side]: time, kind }) =>
            time > 0
                ? [
                      make("span", {}, step.metric.say(time)),
                      make("span", { class: "share" }, sayTenths(time / step.total)),
                      meter(time / step.total, kind),
                  ]
                : [],
    };
}

/**
 * @param {TreeStep} step
 * @param {string} of what the statistics are of
 * @returns {import("./grid.js").GridColumn<Entry>[]}
 */
function spreadColumns(step, of) {
    /** @param {import("./data.js").Statistic} spread */
    const meanOf = (spread) => spread.sum / step.summary.ranks;
    return [
        {
            title: "Max",
            hint: `The greatest ${of} amount of any rank`,
            width: `${150 + extraWidth(step)}px`,
            isNumber: true,
            key: ({ spread }) => spread?.max ?? 0,
            cell: ({ spread }) =>
                spread?.sum
                    ? [step.metric.say(spread.max), make("span", { class: "rank" }, `rank ${spread.maxRank}`)]
                    : [],
        },
        {
            title: "Max over mean",
            hint: `The least, mean and greatest ${of} amount of the ranks. Sorts by the gap between the mean and the greatest.`,
            width: "150px",
            isNumber: true,
            key: ({ spread }) => (spread ? spread.max - meanOf(spread) : 0),
            cell: ({ spread }) =>
                spread?.sum
                    ? [
                          sayExcess(spread.max, meanOf(spread)),
                          whisker(spread.min, meanOf(spread), spread.max, spread.max),
                      ]
                    : [],
        },
    ];
}

/**
 * @param {TreeStep} step
 * @param {Chooser} choose
 * @param {{label: string, about: string, whereTitle: string, sortBy: "Total" | "Self", isTree: boolean}} style
 */
function entryGrid(step, choose, { label, about, whereTitle, sortBy, isTree }) {
    /** @param {Entry} entry */
    const labelOf = (entry) => entry.label ?? entry.routine?.label ?? "";
    const times = [timeColumn(step, "Total", "inclusive"), timeColumn(step, "Self", "exclusive")];
    /** @type {import("./grid.js").GridColumn<Entry>[]} */
    const columns = [
        {
            title: "Function",
            width: "minmax(260px,3fr)",
            key: (entry) => labelOf(entry).toLowerCase(),
            cell: (entry) => [
                swatch(entry.kind),
                make(
                    "span",
                    {
                        class: entry.path?.hot && sortBy === "Total" ? "name hot" : "name",
                        title: entry.routine?.name,
                    },
                    labelOf(entry),
                ),
                entry.path?.inlined && sortBy === "Total" && make("small", {}, "inlined"),
            ],
        },
        ...(sortBy === "Total" ? times : times.reverse()),
        ...(step.summary.ranks > 1 ? spreadColumns(step, sortBy.toLowerCase()) : []),
        {
            title: whereTitle,
            width: "minmax(130px,1fr)",
            key: (entry) => entry.where,
            cell: ({ where }) => [make("span", { class: "where", title: where }, where)],
        },
    ];
    const onSelect = (/** @type {Entry} */ { routine, path }) => routine && choose({ routine, path });
    const grid = makeGrid({
        label,
        columns,
        sortBy,
        childrenOf: isTree ? childEntries : undefined,
        onSelect,
    });
    const status = aside();
    return {
        element: make(
            "div",
            { class: "view" },
            make("div", { class: "toolbar" }, aside(about), status),
            grid.element,
        ),
        /**
         * @param {Set<import("./data.js").Routine> | null} found
         * @param {Parameters<typeof grid.show>[0]} state
         */
        show(found, state) {
            status.textContent = found ? `${sayMany(found.size, "function")} found` : "";
            grid.show(state);
        },
    };
}

/**
 * @param {TreeStep} step
 * @param {Chooser} choose
 * @returns {import("./data.js").CodeView}
 */
export function makeTopDown(step, choose) {
    /** @type {(paths: TreePath[], pruned: number) => Entry[]} */
    const entriesOf = (paths, pruned) => [
        ...paths.map((path) => entries[path.enter]),
        ...(pruned ? [prunedEntry(NaN, pruned)] : []),
    ];
    /** @type {Entry[]} */
    const entries = step.paths.map((path) => ({
        routine: path.routine,
        path,
        kind: path.kind,
        where: sayPlace(path) || path.routine.module,
        exclusive: path.exclusive,
        inclusive: path.inclusive.sum,
        spread: path.inclusive,
        findChildren: () => entriesOf(path.children, path.pruned),
    }));
    const about = "Callers, and under each what it calls. The hot path is bold.";
    const grid = entryGrid(step, choose, {
        label: "Top-down",
        about,
        whereTitle: "Called at",
        sortBy: "Total",
        isTree: true,
    });
    const roots = entriesOf(step.roots, step.pruned.root_time);
    const usuallyOpen = new Set(entries.filter((entry) => entry.path?.hot));

    /**
     * @param {TreePath} path
     * @param {Set<Entry>} open
     */
    function openAbove(path, open) {
        for (let above = path.parent; above; above = above.parent) open.add(entries[above.enter]);
    }

    return {
        element: grid.element,
        show(found, choice) {
            const chosen =
                choice?.path ?? heaviest(choice?.routine.paths ?? [], (path) => path.inclusive.sum);
            const selected = chosen && entries[chosen.enter];
            if (chosen) openAbove(chosen, usuallyOpen);
            if (!found) return grid.show(found, { roots, isShown: () => true, open: usuallyOpen, selected });
            /** @type {Set<Entry>} */
            const open = new Set();
            const inside = new Set();
            for (const path of step.paths) {
                if (found.has(path.routine)) openAbove(path, open);
                if (found.has(path.routine) || inside.has(path.parent)) inside.add(path);
            }
            const leading = new Set(open);
            return grid.show(found, {
                roots,
                isShown: (entry) => leading.has(entry) || inside.has(entry.path),
                open,
                selected,
            });
        },
    };
}

/**
 * The callers of an entry. Each trail follows one path upwards from where it ends.
 * @param {{origin: TreePath, at: TreePath}[]} trails depth first by their origins
 * @returns {Entry[]}
 */
function callerEntries(trails) {
    const calls = groupBy(
        trails.filter(({ at }) => at.parent),
        ({ at }) => `${at.parent?.routine.id} ${at.line} ${at.file}`,
    );
    return [...calls.values()].map((group) => {
        const call = group[0].at;
        const caller = /** @type {TreePath} */ (call.parent);
        const origins = group.map(({ origin }) => origin);
        return {
            routine: caller.routine,
            path: caller,
            kind: caller.kind,
            where: sayPlace(call) || caller.routine.module,
            exclusive: sumOf(origins, (path) => path.exclusive),
            inclusive: timeUnder(origins),
            findChildren: () =>
                callerEntries(
                    group.map(({ origin, at }) => ({ origin, at: /** @type {TreePath} */ (at.parent) })),
                ),
        };
    });
}

/**
 * @param {TreeStep} step
 * @param {import("./data.js").Routine} routine
 */
function callersOf(step, routine) {
    const callers = callerEntries(routine.paths.map((path) => ({ origin: path, at: path })));
    const exclusive = routine.exclusive.sum - sumOf(routine.paths, (path) => path.exclusive);
    const inclusive = routine.inclusive.sum - timeUnder(routine.paths);
    const least = Math.max(LEAST_SECONDS, 1e-12 * step.total);
    if (step.pruned.paths && Math.max(exclusive, inclusive) > least)
        callers.push(prunedEntry(exclusive > least ? exclusive : 0, inclusive));
    return callers;
}

/**
 * @param {TreeStep} step
 * @param {Chooser} choose
 * @param {Parameters<typeof entryGrid>[2]} style
 * @returns {import("./data.js").CodeView}
 */
function functionsView(step, choose, style) {
    /** @type {Entry[]} */
    const roots = [...step.routines.values()].map((routine) => ({
        routine,
        kind: routine.kind,
        where: sayPlace(routine) || routine.module,
        exclusive: routine.exclusive.sum,
        inclusive: routine.inclusive.sum,
        spread: routine.exclusive,
        findChildren: () => callersOf(step, routine),
    }));
    const { functions, function_time: time } = step.pruned;
    if (functions) roots.push(prunedEntry(time, NaN, `<pruned: ${sayMany(functions, "function")}>`));
    const grid = entryGrid(step, choose, style);
    return {
        element: grid.element,
        show: (found, choice) =>
            grid.show(found, {
                roots: found ? roots.filter(({ routine }) => routine && found.has(routine)) : roots,
                // The top hotspot may be a call with no time of its own, far down this list.
                selected: choice?.byDefault
                    ? undefined
                    : roots.find(({ routine }) => routine === choice?.routine),
            }),
    };
}

/**
 * @param {TreeStep} step
 * @param {Chooser} choose
 */
export function makeBottomUp(step, choose) {
    const about = "Functions, and under each its callers, with the part that came through them.";
    return functionsView(step, choose, {
        label: "Bottom-up",
        about,
        whereTitle: "Where",
        sortBy: "Self",
        isTree: true,
    });
}

/**
 * @param {TreeStep} step
 * @param {Chooser} choose
 */
export function makeFlat(step, choose) {
    const about = "Each function once, from all of its callers. Recursion is counted once.";
    return functionsView(step, choose, {
        label: "Functions",
        about,
        whereTitle: "Defined at",
        sortBy: "Self",
        isTree: false,
    });
}
