// Reads one step's tables, which report/html/step.c wrote, and links their rows. Amounts are seconds, bytes or
// counts, summed over the ranks unless a name says otherwise. Unknown text is "", and an unknown number is null.
import { sayIn } from "./units.js";

/**
 * An amount and its statistics over the ranks.
 * @typedef {{sum: number, min: number, max: number, minRank: number, maxRank: number, stddev: number}} Statistic
 */
/** @typedef {"exclusive" | "inclusive"} Side */
/** @typedef {{file: string, line: number | null}} Place */
/**
 * @typedef {object} Routine A function of the profiled program.
 * @property {number} id
 * @property {string} name
 * @property {string} label the name without its parameters
 * @property {string} module
 * @property {string} file
 * @property {number | null} line
 * @property {string} kind
 * @property {Statistic} exclusive
 * @property {Statistic} inclusive
 * @property {Path[]} paths those that end in it, depth first
 */
/**
 * @typedef {object} Path A node of the call tree.
 * @property {Path | null} parent
 * @property {Path[]} children heaviest first
 * @property {Routine} routine
 * @property {string} file of the call
 * @property {number} line
 * @property {boolean} inlined
 * @property {boolean} hot
 * @property {string} kind
 * @property {number} exclusive
 * @property {Statistic} inclusive
 * @property {number} pruned the time of the children that the page has no room for
 * @property {number} enter its number, depth first
 * @property {number} leave the number that follows those of its descendants
 */
/** @typedef {{file: string, line: number, function: number, exclusive: number, inclusive: number}} Line */
/**
 * @typedef {object} Band Neighbouring ranks, or just one. Times are of one rank.
 * @property {number} first
 * @property {number} last
 * @property {number} size
 * @property {string} host
 * @property {string} last_host
 * @property {number} useful
 * @property {number} useful_min
 * @property {number} useful_max
 */
/** @typedef {Record<string, any>} Row One whose columns docs/reports.md or report/html/ lists. */
/** @typedef {Record<string, any[] | {rows: number[], texts: string[]}>} Columns */

/**
 * @param {Columns} table
 * @returns {Row[]}
 */
export function rowsOf(table) {
    /** @type {Row[]} */
    const rows = [];
    for (const [name, column] of Object.entries(table)) {
        const cells = Array.isArray(column) ? column : column.rows.map((row) => column.texts[row]);
        for (let i = 0; i < cells.length; i++) (rows[i] ??= {})[name] = cells[i];
    }
    return rows;
}

/**
 * @param {Record<string, number[]>} table
 * @param {Side} side
 * @returns {(row: number) => Statistic}
 */
function statisticsOf(table, side) {
    const suffixes = ["", "_min", "_max", "_min_rank", "_max_rank", "_stddev"];
    const [sum, min, max, minRank, maxRank, stddev] = suffixes.map((suffix) => table[side + suffix]);
    return (i) => ({
        sum: sum[i],
        min: min[i],
        max: max[i],
        minRank: minRank[i],
        maxRank: maxRank[i],
        stddev: stddev[i],
    });
}

/**
 * @param {{rows: number[], texts: string[]}} column
 * @param {number} row
 */
const textAt = (column, row) => column.texts[column.rows[row]];

/** @param {Row} table */
function readRoutines(table) {
    const exclusive = statisticsOf(table, "exclusive");
    const inclusive = statisticsOf(table, "inclusive");
    /** @type {Map<number, Routine>} */
    const routines = new Map();
    for (let i = 0; i < table.id.length; i++) {
        routines.set(table.id[i], {
            id: table.id[i],
            name: textAt(table.function, i),
            label: textAt(table.label, i),
            module: textAt(table.module, i),
            file: textAt(table.file, i),
            line: table.line[i],
            kind: textAt(table.kind, i),
            exclusive: exclusive(i),
            inclusive: inclusive(i),
            paths: [],
        });
    }
    return routines;
}

/**
 * Heaviest first, which puts parents before their children.
 * @param {Row} table
 * @param {Map<number, Routine>} routines
 */
function readPaths(table, routines) {
    const inclusive = statisticsOf(table, "inclusive");
    /** @type {Path[]} */
    const paths = [];
    for (let i = 0; i < table.parent.length; i++) {
        const parent = table.parent[i] === null ? null : paths[table.parent[i]];
        paths.push({
            parent,
            children: [],
            routine: /** @type {Routine} */ (routines.get(table.function[i])),
            file: textAt(table.file, i),
            line: table.line[i],
            inlined: table.inlined[i] === 1,
            hot: table.hot[i] === 1,
            kind: textAt(table.kind, i),
            exclusive: table.exclusive[i],
            inclusive: inclusive(i),
            pruned: table.pruned[i],
            enter: 0,
            leave: 0,
        });
        parent?.children.push(paths[i]);
    }
    return paths;
}

/**
 * Without recursion, since a program's own may be deeper than ours can go.
 * @param {Path[]} roots
 */
function numberDepthFirst(roots) {
    /** @type {Path[]} */
    const order = [];
    const waiting = [...roots].reverse();
    for (let path; (path = waiting.pop());) {
        path.enter = order.push(path) - 1;
        path.routine.paths.push(path);
        for (let i = path.children.length; i--;) waiting.push(path.children[i]);
    }
    for (let i = order.length; i--;) order[i].leave = order[i].children.at(-1)?.leave ?? i + 1;
    return order;
}

/**
 * The time in and under some paths, with those that lie under others counted once.
 * @param {Path[]} paths depth first
 */
export function timeUnder(paths) {
    let time = 0;
    let counted = 0;
    for (const path of paths) {
        if (path.enter < counted) continue;
        time += path.inclusive.sum;
        counted = path.leave;
    }
    return time;
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
export function groupBy(items, keyOf) {
    /** @type {Map<Key, Item[]>} */
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.get(key)?.push(item)) groups.set(key, [item]);
    }
    return groups;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} amountOf
 */
export const sumOf = (items, amountOf) => items.reduce((sum, item) => sum + amountOf(item), 0);

/**
 * The first of the largest.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} amountOf
 * @returns {Item | undefined}
 */
export const heaviest = (items, amountOf) =>
    items.reduce((best, item) => (amountOf(item) > amountOf(best) ? item : best), items[0]);

/**
 * The tables that differ from metric to metric.
 * @param {Row} tables
 */
function readCode(tables) {
    const routines = readRoutines(tables.functions);
    const roots = readPaths(tables.paths, routines).filter((path) => !path.parent);
    const [{ name, title, unit, total }] = rowsOf(tables.metric);
    return {
        /** @type {{name: string, title: string, unit: string, say: (amount: number) => string}} */
        metric: { name, title, unit, say: sayIn(unit) },
        /** @type {number} */
        total,
        /** @type {number[]} The id of each hotspot's function. */
        hotspotIds: tables.hotspot_links.function,
        pruned: rowsOf(tables.pruned)[0],
        routines,
        roots,
        paths: numberDepthFirst(roots),
        lines: /** @type {Line[]} */ (rowsOf(tables.lines)),
        source: groupBy(rowsOf(tables.source), (row) => /** @type {string} */ (row.file)),
        /** @type {number[]} */
        charted: tables.charted.function,
        /** @type {Record<string, number[]>} For each side, charted function and band. */
        spread: tables.spread,
    };
}

/**
 * With its code in CPU time.
 * @param {string} json
 */
export function readStep(json) {
    const tables = JSON.parse(json);
    return {
        ...readCode(tables),
        summary: rowsOf(tables.summary)[0],
        facts: rowsOf(tables.facts)[0],
        findings: rowsOf(tables.findings),
        hotspots: rowsOf(tables.hotspots),
        steps: rowsOf(tables.steps),
        notes: rowsOf(tables.notes),
        ranks: rowsOf(tables.ranks),
        bands: /** @type {Band[]} */ (rowsOf(tables.bands)),
        bins: rowsOf(tables.bins),
        /** @type {Record<string, number[]>} Thousandths of a band's cores, for each kind of work, band and bin.
         * One more band stands for all. */
        heat: tables.heat,
        otherMetrics: rowsOf(tables.metrics),
        sections: rowsOf(tables.sections),
        views: rowsOf(tables.views),
        sectionFindings: rowsOf(tables.section_findings),
    };
}

/**
 * The same step with its code in another metric.
 * @param {Step} step
 * @param {string} json
 * @returns {Step}
 */
export const readMetric = (step, json) => ({ ...step, ...readCode(JSON.parse(json)) });

/** @typedef {ReturnType<typeof readStep>} Step */

/** @param {Band} band */
export function sayBand(band) {
    const hosts = band.host === band.last_host ? band.host : `${band.host} … ${band.last_host}`;
    return band.size === 1
        ? `Rank ${band.first} on ${hosts}`
        : `Ranks ${band.first}–${band.last} on ${hosts}`;
}

/**
 * Whether a search finds a function: by its name, its module or its file, in any letter case.
 * @param {Step} step
 * @param {string} search
 * @returns {Set<Routine> | null} null when there is no search
 */
export function findRoutines(step, search) {
    const wanted = search.trim().toLowerCase();
    if (!wanted) return null;
    const found = [...step.routines.values()].filter(({ name, module, file }) =>
        [name, module, file.slice(file.lastIndexOf("/") + 1)].some((text) =>
            text.toLowerCase().includes(wanted),
        ),
    );
    return new Set(found);
}

/**
 * The function that has a source line, or that is defined there.
 * @param {Step} step
 * @param {Place} place
 */
export function routineAt(step, { file, line }) {
    const isThere = (/** @type {Place} */ place) => place.file === file && place.line === line;
    const hot = step.lines.find(isThere);
    return hot ? step.routines.get(hot.function) : [...step.routines.values()].find(isThere);
}

/**
 * What the inspector shows: a function, and the call or the line by which the user came to it.
 * @typedef {{routine: Routine, path?: Path, place?: Place, byDefault?: boolean}} Choice
 */
/**
 * What a tab shows. `show` is called whenever it appears, and when the search changes.
 * @typedef {object} CodeView
 * @property {HTMLElement} element
 * @property {(found: Set<Routine> | null, choice: Choice | null, search: string) => void} show
 */
