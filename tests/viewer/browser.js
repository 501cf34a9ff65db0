// Opens a page in the Chromium on PATH, and reads it as a user would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

export const VIEWS = ["Summary", "Flame graph", "Top-down", "Bottom-up", "Functions", "Ranks"];

export const rankprof = (...words) =>
    execFileSync("rankprof", words, { encoding: "utf8", maxBuffer: 1 << 30 });
export const reportJson = (what, ...options) =>
    JSON.parse(rankprof("report", what, "--format", "json", ...options));

/**
 * Gives `use` a function that opens a file. Fails if a page throws, logs, opens a dialog or asks for anything.
 */
export async function browse(use) {
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath, args: OFFLINE });
    const troubles = [];
    async function open(file, options = {}) {
        const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
        const address = pathToFileURL(file).href;
        page.on("pageerror", (error) => troubles.push(error.stack));
        page.on("console", (message) => troubles.push(message.text()));
        page.on("dialog", (dialog) => troubles.push(dialog.message()) && dialog.dismiss());
        page.on("request", (request) => request.url().startsWith(address) || troubles.push(request.url()));
        await page.goto(address);
        return page;
    }
    try {
        await use(open);
    } finally {
        await browser.close();
        assert.deepEqual(troubles, []);
    }
}

export const showView = (page, name) =>
    page.$$eval("[role=tab]", (tabs, title) => tabs.find((tab) => tab.textContent === title).click(), name);
export const textOf = (page, selector) => page.locator(selector).first().textContent();
export const chosenName = (page) => textOf(page, ".inspector h2");
export const currentView = (page) => textOf(page, "[role=tab][aria-selected=true]");

export async function press(page, ...keys) {
    for (const key of keys) await page.keyboard.press(key);
}

/** The rows that a table has drawn. A cell is the list of its pieces of text. */
export const gridRows = (page) =>
    page.$$eval(".rows .row", (rows) =>
        rows.map((row) => ({
            name: row.querySelector(".name").textContent,
            depth: Number(row.ariaLevel) - 1,
            cells: [...row.children].map((cell) =>
                [...cell.childNodes].map((node) => node.textContent).filter(Boolean),
            ),
        })),
    );

export const frames = (page) =>
    page.$$eval(".frame[role]", (boxes) =>
        boxes.map((box) => ({
            name: box.ariaLabel.replace(/, [^,]*$/, ""),
            depth: Number(box.ariaLevel) - 1,
            left: parseFloat(box.style.left) / 100,
            share: parseFloat(box.style.width) / 100,
            found: box.classList.contains("found"),
        })),
    );

/** A step's tables as the file holds them. */
export const tablesOf = async (page) =>
    JSON.parse(await page.locator("script[data-step]").last().textContent());

/** Likewise those of one of its metrics or views. */
export const elementOf = async (page, kind, name) =>
    JSON.parse(await page.locator(`script[data-${kind}="${name}"]`).last().textContent());

export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export function assertNear(actual, expected, tolerance = 1e-5) {
    assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
}

/** That a time as the page shows it is `seconds`, rounded to the digits shown. */
export function assertTime(shown, seconds) {
    const [, digits, unit] = (shown ?? "0 µs").match(/^([\d.,]+) (\S+)$/);
    const size = { µs: 1e-6, ms: 1e-3, s: 1, min: 60, h: 3600 }[unit];
    const places = digits.split(".")[1]?.length ?? 0;
    assertNear(Number(digits.replaceAll(",", "")) * size, seconds, 0.5001 * size * 10 ** -places);
}
