// Builds elements. Text only ever becomes text nodes and attribute values, never markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * A function among the attributes listens to the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = {}, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") element.addEventListener(name, value);
        else if (value !== undefined) element.setAttribute(name, String(value));
    }
    return fill(element, children);
}

/**
 * Replaces an element's children.
 * @template {Element} Parent
 * @param {Parent} element
 * @param {Child[]} children
 */
export function fill(element, children) {
    element.replaceChildren();
    for (const child of children) if (child) element.append(child);
    return element;
}

/** @param {number} share */
export const cssPercent = (share) => `${(100 * share).toFixed(4)}%`;

/**
 * A bar in the colour of a kind of work.
 * @param {number} share
 * @param {string} kind
 */
export function meter(share, kind) {
    const bar = make("i", { "data-kind": kind, style: `width:${cssPercent(Math.min(share, 1))}` });
    return make("span", { class: "meter" }, bar);
}

/** @type {Record<string, string>} */
export const KIND_TITLES = {
    compute: "Compute",
    mpi: "MPI",
    io: "I/O",
    openmp: "OpenMP waiting",
    unsampled: "Unsampled",
    blocked: "Blocked, place unknown",
    idle: "Idle",
    pruned: "Pruned",
};

/** @param {string} kind */
export const swatch = (kind) => make("i", { class: "swatch", "data-kind": kind, title: KIND_TITLES[kind] });

/**
 * @param {string[]} kinds
 * @param {(kind: string) => Child} [after]
 */
export function legend(kinds, after = () => null) {
    const items = kinds.map((kind) => make("li", {}, swatch(kind), KIND_TITLES[kind], after(kind)));
    return make("ul", { class: "legend" }, ...items);
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function card(title, ...children) {
    return make("section", { class: "card", "aria-label": title }, make("h2", {}, title), ...children);
}

/**
 * Plain text when there is nowhere to go.
 * @param {string} text
 * @param {(() => void) | undefined} click
 */
export const link = (text, click) =>
    click ? make("button", { class: "link name", title: text, click }, text) : text;

/**
 * Buttons of which one is pressed.
 * @param {string[]} names
 * @param {number} first
 * @param {(index: number) => void} change
 */
export function switchOf(names, first, change) {
    /** @param {number} pressed */
    function press(pressed) {
        buttons.forEach((button, i) => button.setAttribute("aria-pressed", String(i === pressed)));
        change(pressed);
    }
    const buttons = names.map((name, i) =>
        make("button", { "aria-pressed": i === first, click: () => press(i) }, name),
    );
    return make("span", { class: "switch" }, ...buttons);
}

/** @param {...Child} children */
export const aside = (...children) => make("p", { class: "aside" }, ...children);

/**
 * A table that is short enough to need no sorting. A title that begins with ">" is of a column of numbers.
 * @param {string[]} titles
 * @param {Child[][]} rows
 */
export function plainTable(titles, rows) {
    const style = (/** @type {number} */ column) => (titles[column].startsWith(">") ? "number" : undefined);
    const heads = titles.map((title, i) =>
        make("th", { class: style(i), scope: "col" }, title.replace(">", "")),
    );
    const lines = rows.map((row) =>
        make("tr", {}, ...row.map((cell, i) => make("td", { class: style(i) }, cell))),
    );
    const table = make("table", {}, make("thead", {}, make("tr", {}, ...heads)), make("tbody", {}, ...lines));
    return make("div", { class: "table" }, table);
}

/**
 * Makes an element answer keys, by their names in KeyboardEvent.key.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} actions
 */
export function onKeys(element, actions) {
    element.addEventListener("keydown", (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
        event.preventDefault();
        actions[event.key]();
    });
}

/**
 * @param {number} value
 * @param {number} last
 */
export const clampIndex = (value, last) => Math.max(0, Math.min(value, last));
