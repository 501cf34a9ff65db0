// The page by keyboard alone, its address, its themes, a small screen, and with scripts blocked.
import assert from "node:assert/strict";
import {
    VIEWS,
    assertNear,
    browse,
    chosenName,
    currentView,
    frames,
    gridRows,
    press,
    reportJson,
    showView,
    textOf,
} from "./browser.js";

const results = process.argv[2];
const widthOf = async (page, name) => (await frames(page)).find((frame) => frame.name === name)?.share;

async function checkFlameKeys(page) {
    await press(page, "2", ...Array(12).fill("ArrowUp"), "ArrowDown", "ArrowDown");
    assert.equal(await chosenName(page), "heavy");
    const whole = await widthOf(page, "heavy");
    assert.ok(whole < 0.95);
    await press(page, "Enter");
    assert.deepEqual([await widthOf(page, "heavy"), await widthOf(page, "light")], [1, undefined]);
    await press(page, "Escape");
    assertNear(await widthOf(page, "heavy"), whole);
    await press(page, "ArrowRight");
    assert.notEqual(await chosenName(page), "heavy");
    await press(page, "ArrowLeft");
}

async function checkTreeKeys(page) {
    await press(page, "3");
    assert.equal(await textOf(page, ".row[aria-selected=true] .name"), "heavy");
    await press(page, "Home", "ArrowLeft");
    assert.ok((await gridRows(page)).every((row) => row.depth === 0));
    await press(page, "ArrowRight", "ArrowRight");
    assert.equal(await chosenName(page), "heavy");
    await press(page, "/", ..."light");
    assert.deepEqual(
        (await gridRows(page)).map((row) => row.name),
        ["main", "light"],
    );
    await press(page, "Enter", "End");
    assert.equal(await chosenName(page), "light");
}

async function checkAddress(page) {
    await page.reload();
    assert.deepEqual([await currentView(page), await chosenName(page)], ["Top-down", "light"]);
    await page.goBack();
    assert.equal(await currentView(page), "Flame graph");
    await page.locator(".frame[aria-label^='light,']").dblclick();
    assert.equal(await widthOf(page, "light"), 1);
    await page.getByRole("button", { name: "Reset zoom" }).click();
    assert.ok((await widthOf(page, "light")) < 0.5);
    await page.goto(page.url().replace(/#.*/, "#view=none&step=none&function=none"));
    assert.equal(await currentView(page), "Summary");
    await showView(page, "Functions");
    assert.equal(
        await page.locator(".row[aria-selected=true]").count(),
        0,
        "nothing draws the list from its top",
    );
}

async function checkThemes(page) {
    const brightness = () =>
        page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
    assert.ok((await brightness()) > 200);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.ok((await brightness()) < 50);
    await press(page, "t");
    assert.ok((await brightness()) > 200);
    await press(page, "?");
    assert.ok(await page.getByRole("dialog").isVisible());
    await press(page, "Escape", "1", "ArrowLeft");
    assert.equal(await currentView(page), "Ranks");
}

await browse(async (open) => {
    const page = await open(`${results}/report.html`);
    await checkFlameKeys(page);
    await checkTreeKeys(page);
    await checkAddress(page);
    await checkThemes(page);
    await page.setViewportSize({ width: 400, height: 800 });
    for (const view of VIEWS) {
        await showView(page, view);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400, view);
    }
    const plain = await open(`${results}/report.html`, { javaScriptEnabled: false });
    assert.ok((await plain.innerText("body")).replace(/\s+/g, " ").includes(reportJson(results).verdict));
});
