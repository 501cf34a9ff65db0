// A sortable table whose rows may have children. Only the rows in sight are on the page.
import { clampIndex, fill, make, onKeys } from "./dom.js";

/**
 * @template Item
 * @typedef {object} GridColumn
 * @property {string} title
 * @property {string} width as a CSS grid track
 * @property {(item: Item) => import("./dom.js").Child[]} cell
 * @property {(item: Item) => number | string} key numbers sort from the largest, and text from A
 * @property {boolean} [isNumber]
 * @property {string} [hint]
 */
/**
 * @template Item
 * @typedef {object} GridOptions
 * @property {string} label
 * @property {GridColumn<Item>[]} columns the first shows the tree
 * @property {string} [sortBy] a column's title; with none, rows begin in the order given
 * @property {(item: Item) => Item[]} [childrenOf] must give the same items each time
 * @property {(item: Item) => void} [onSelect]
 * @property {(item: Item) => void} [onEnter]
 */

const ROW_HEIGHT = 26;
const SPARE_ROWS = 10;
/** Deeper rows begin again at the left, after their depth. */
const INDENT_CYCLE = 24;

let gridCount = 0;

/**
 * @template Item
 * @param {GridOptions<Item>} options
 */
export function makeGrid({ label, columns, sortBy, childrenOf, onSelect, onEnter }) {
    /** @type {Item[]} */
    let roots = [];
    /** @type {{item: Item, depth: number}[]} */
    let rows = [];
    /** @type {(item: Item) => boolean} */
    let isShown = () => true;
    /** @type {Set<Item>} */
    let open = new Set();
    /** @type {Item | undefined} */
    let selected;
    let sorted = columns.find((column) => column.title === sortBy);
    const rowId = `grid-${++gridCount}-row-`;
    let reversed = false;

    const heads = columns.map((column) =>
        make(
            "div",
            { role: "columnheader", class: column.isNumber ? "number" : undefined, title: column.hint },
            column.title && make("button", { click: () => sort(column) }, column.title),
        ),
    );
    const body = make("div", { class: "rows", role: "rowgroup" });
    const element = make(
        "div",
        {
            class: "grid",
            role: childrenOf ? "treegrid" : "grid",
            tabindex: 0,
            "aria-label": label,
            style: `--columns:${columns.map((column) => column.width).join(" ")}`,
            scroll: () => draw(),
        },
        make("div", { class: "row head", role: "row" }, ...heads),
        body,
    );

    /** @param {Item} item */
    const shownChildren = (item) => childrenOf?.(item).filter(isShown) ?? [];
    const selectedRow = () => rows.findIndex((row) => row.item === selected);

    /** @param {Item[]} items */
    function inOrder(items) {
        if (!sorted) return items;
        const { key, isNumber } = sorted;
        const keyed = items.map((item) => ({ item, key: key(item) }));
        const sign = Boolean(isNumber) === reversed ? 1 : -1;
        return keyed
            .sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)))
            .map(({ item }) => item);
    }

    function layOut() {
        rows = [];
        const waiting = inOrder(roots.filter(isShown))
            .reverse()
            .map((item) => ({ item, depth: 0 }));
        for (let row; (row = waiting.pop());) {
            rows.push(row);
            if (!open.has(row.item)) continue;
            for (const item of inOrder(shownChildren(row.item)).reverse())
                waiting.push({ item, depth: row.depth + 1 });
        }
        const direction = Boolean(sorted?.isNumber) === reversed ? "ascending" : "descending";
        heads.forEach((head, i) =>
            head.setAttribute("aria-sort", columns[i] === sorted ? direction : "none"),
        );
        element.setAttribute("aria-rowcount", String(rows.length + 1));
        body.style.height = `${rows.length * ROW_HEIGHT}px`;
        draw();
    }

    /**
     * @param {Item} item
     * @param {number} depth
     * @param {boolean} isBranch
     */
    function treeMarks(item, depth, isBranch) {
        const indent = depth % INDENT_CYCLE;
        const click = (/** @type {MouseEvent} */ event) => {
            event.stopPropagation();
            toggle(item);
        };
        return [
            depth > indent && make("small", {}, `+${depth - indent}`),
            make("span", {
                class: isBranch ? "twisty branch" : "twisty",
                style: `--indent:${indent}`,
                click: isBranch ? click : undefined,
            }),
        ];
    }

    /** @param {number} index */
    function drawRow(index) {
        const { item, depth } = rows[index];
        const isBranch = shownChildren(item).length > 0;
        const cells = columns.map((column, i) =>
            make(
                "div",
                { role: "gridcell", class: column.isNumber ? "number" : undefined },
                ...(childrenOf && !i ? treeMarks(item, depth, isBranch) : []),
                ...column.cell(item),
            ),
        );
        return make(
            "div",
            {
                id: rowId + index,
                class: "row",
                role: "row",
                "aria-rowindex": index + 2,
                "aria-level": childrenOf && depth + 1,
                "aria-expanded": isBranch ? open.has(item) : undefined,
                "aria-selected": item === selected,
                style: `top:${index * ROW_HEIGHT}px`,
                click: (event) => (event.detail === 2 ? toggle(item) : select(index)),
            },
            ...cells,
        );
    }

    function draw() {
        const first = Math.max(0, Math.floor(element.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
        const end = Math.min(rows.length, first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
        fill(
            body,
            Array.from({ length: end - first }, (_, i) => drawRow(first + i)),
        );
        element.setAttribute("aria-activedescendant", rowId + selectedRow());
    }

    /** @param {number} index */
    function scrollToRow(index) {
        const lowest = (index + 2) * ROW_HEIGHT - element.clientHeight + 4;
        element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), index * ROW_HEIGHT);
        draw();
    }

    /** @param {number} wanted */
    function select(wanted) {
        if (!rows.length) return;
        const index = clampIndex(wanted, rows.length - 1);
        selected = rows[index].item;
        scrollToRow(index);
        onSelect?.(selected);
    }

    /** @param {Item} item */
    function toggle(item) {
        if (!open.delete(item)) open.add(item);
        layOut();
    }

    /** @param {GridColumn<Item>} column */
    function sort(column) {
        reversed = column === sorted && !reversed;
        sorted = column;
        element.scrollTop = 0;
        layOut();
    }

    function stepIn() {
        if (!selected || !shownChildren(selected).length) return;
        if (open.has(selected)) select(selectedRow() + 1);
        else toggle(selected);
    }

    function stepOut() {
        let index = selectedRow();
        if (index < 0) return;
        const { item, depth } = rows[index];
        if (open.has(item) && shownChildren(item).length) return toggle(item);
        while (depth && rows[index].depth >= depth) index--;
        select(index);
    }

    function openFirstChildren() {
        for (let item = selected; item; [item] = inOrder(shownChildren(item))) open.add(item);
        layOut();
    }

    const pageRows = () => Math.floor(element.clientHeight / ROW_HEIGHT) - 1;
    onKeys(element, {
        ArrowDown: () => select(selectedRow() + 1),
        ArrowUp: () => select(selectedRow() - 1),
        PageDown: () => select(selectedRow() + pageRows()),
        PageUp: () => select(selectedRow() - pageRows()),
        Home: () => select(0),
        End: () => select(Infinity),
        ArrowRight: stepIn,
        ArrowLeft: stepOut,
        "*": openFirstChildren,
    });
    // On a column's title, Enter sorts.
    element.addEventListener("keydown", ({ key, target }) => {
        if (key === "Enter" && target === element && selected) onEnter?.(selected);
    });

    return {
        element,
        /**
         * What is left out stays as it was. Call it once the grid is on the page.
         * @param {{roots?: Item[], isShown?: (item: Item) => boolean, open?: Set<Item>, selected?: Item}} state
         */
        show(state) {
            ({ roots = roots, isShown = isShown, open = open, selected = selected } = state);
            layOut();
            scrollToRow(Math.max(0, selectedRow()));
        },
    };
}
