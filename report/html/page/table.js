// A view of an analysis as a card: its chart, its rows as the text report lays them out, and its notes.
import { rowsOf } from "./data.js";
import { aside, link, make, meter } from "./dom.js";
import { makeGrid } from "./grid.js";
import { makeChart } from "./series.js";
import { sayCount, sayIn, sayMany } from "./units.js";

/** @typedef {import("./data.js").Row} TableRow Its cells are numbered as the fields are. */
/** @typedef {(row: TableRow) => (() => void) | undefined} RowOpener */

/** In characters. */
const TEXT_WIDTH_LEAST = 24;
const TEXT_WIDTH_MOST = 70;
const SORT_MARK = 2;
/** A title's letters, against the digits under it. */
const TITLE_SCALE = 0.85;

/**
 * A path that is too long loses the end of its folder, and keeps its file's name.
 * @param {string} text
 * @param {string} style
 */
function textCell(text, style) {
    const name = text.startsWith("/") ? text.lastIndexOf("/") : 0;
    return [
        name > 0 && make("span", { class: "name folder", title: text }, text.slice(0, name)),
        make("span", { class: style, title: text }, text.slice(name)),
    ];
}

/**
 * @param {TableRow} field
 * @param {number} index
 * @param {TableRow[]} rows
 * @param {RowOpener} opener
 * @returns {import("./grid.js").GridColumn<TableRow> & {least: string}}
 */
function fieldColumn(field, index, rows, opener) {
    const { look, unit } = field;
    const title = field.title.trim();
    /** @type {(row: TableRow) => string} */
    const textOf =
        unit === "text" ? (row) => row[index] : (row) => (row[index] === null ? "" : sayIn(unit)(row[index]));
    const longest = Math.max(
        TITLE_SCALE * title.length + SORT_MARK,
        ...rows.map((row) => textOf(row).length),
    );
    const key = (/** @type {TableRow} */ row) => row[index] ?? -Infinity;
    const characters = look === "bar" ? 9 : unit === "text" ? Math.min(longest, TEXT_WIDTH_LEAST) : longest;
    const least = `calc(${characters}ch + ${look === "tree" ? 100 : 20}px)`;
    if (unit !== "text") {
        /** @type {(row: TableRow) => import("./dom.js").Child[]} */
        const cell = (row) => [
            look === "bar" && row[index] !== null ? meter(row[index], "compute") : textOf(row),
        ];
        return { title, least, width: `minmax(${least},2fr)`, isNumber: true, key, cell };
    }
    const style = look === "place" ? "where" : look === "code" ? "name code" : "name";
    return {
        title,
        least,
        width: `minmax(${least},${Math.min(longest, TEXT_WIDTH_MOST)}fr)`,
        key: (row) => textOf(row).toLowerCase(),
        cell: (row) => {
            const open = look === "place" && textOf(row) && opener(row);
            if (!open) return textCell(textOf(row), style);
            const button = /** @type {HTMLElement} */ (link(textOf(row), open));
            // The table is one stop for the Tab key, and Enter opens the chosen row.
            button.tabIndex = -1;
            return [button];
        },
    };
}

/**
 * Gives each row its parent and children, by their depths.
 * @param {TableRow[]} rows depth first
 */
function linkRows(rows) {
    /** @type {TableRow[]} */
    const above = [];
    for (const row of rows) {
        above.length = Math.min(above.length, row.depth ?? 0);
        row.parent = above.at(-1);
        row.children = [];
        row.parent?.children.push(row);
        above.push(row);
    }
}

/**
 * @param {TableRow[]} rows
 * @param {TableRow[]} fields
 * @param {string} wanted in lower case
 * @returns {Set<TableRow>} those that match, with all above them
 */
function findRows(rows, fields, wanted) {
    const found = new Set();
    /** @type {(row: TableRow) => boolean} */
    const matches = (row) =>
        fields.some(({ unit }, i) =>
            unit === "text"
                ? row[i].toLowerCase().includes(wanted)
                : unit === "index" && String(row[i]) === wanted,
        );
    for (const match of rows.filter(matches)) for (let row = match; row; row = row.parent) found.add(row);
    return found;
}

/**
 * @param {string} name
 * @param {string} json
 * @param {RowOpener} opener
 */
export function makeTable(name, json, opener) {
    const tables = JSON.parse(json);
    const [{ title, row_count: count }] = rowsOf(tables.view);
    const [fields, rows] = [rowsOf(tables.fields), rowsOf(tables.rows)];
    const isTree = fields.some(({ look }) => look === "tree");
    if (isTree) linkRows(rows);
    // Text puts a row's name last, where it has room. Here it leads, so that a narrow window shows it.
    const leading = fields.find(({ look }) => look === (isTree ? "tree" : "name"));
    const columns = [...fields.entries()]
        .filter(([i]) => rows.some((row) => row[i] !== null && row[i] !== ""))
        .sort(([, a], [, b]) => Number(b === leading) - Number(a === leading))
        .map(([i, field]) => fieldColumn(field, i, rows, opener));
    const grid = makeGrid({
        label: name,
        columns,
        childrenOf: isTree ? (row) => row.children : undefined,
        onEnter: (row) => opener(row)?.(),
    });
    grid.element.style.setProperty("--least", `calc(${columns.map(({ least }) => least).join(" + ")})`);
    const [, heading, about] = title.match(/^(.*?)(?:: (.*))?$/);
    const status = aside();
    const element = make(
        "section",
        { class: "card view-card", "aria-label": heading },
        make("header", {}, make("h2", {}, heading), aside(about), status),
        make("div", { class: "beside" }, tables.chart && makeChart(tables), grid.element),
        count > rows.length &&
            aside(
                `Pruned: these are the first ${sayCount(rows.length)} of ${sayMany(count, "row")}${tables.chart ? ", and the chart has them all" : ""}. For the rest: `,
                make("code", {}, `rankprof report RESULTS --view ${name} --top all`),
            ),
        ...rowsOf(tables.notes).map(({ note }) => aside(note)),
    );
    const state = { roots: rows.filter((row) => !row.parent), open: new Set(rows) };

    /** @param {string} search */
    function show(search) {
        const wanted = search.trim().toLowerCase();
        const found = wanted ? findRows(rows, fields, wanted) : null;
        status.textContent = `${found ? `${sayCount(found.size)} of ` : ""}${sayMany(rows.length, "row")}`;
        grid.show({ ...state, isShown: (row) => !found || found.has(row) });
    }
    return { element, show };
}
