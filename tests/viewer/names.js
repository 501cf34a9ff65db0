// names.js PAGE TEXT: the text is in every name, and stays text in every view of every step.
import assert from "node:assert/strict";
import { VIEWS, browse, chosenName, frames, showView, textOf } from "./browser.js";

const [file, text] = process.argv.slice(2);

await browse(async (open) => {
    const page = await open(file);
    assert.equal(await page.locator("script:not([data-of])").count(), 1);
    await page.goto(`${page.url()}#metric=cpu_time`);
    for (const index of [1, 0]) {
        await page.getByRole("combobox", { name: "Step" }).selectOption({ index });
        assert.equal(await page.getByRole("combobox", { name: "Step" }).inputValue(), `s0000${index}${text}`);
        for (const view of [...VIEWS, "I/O"]) {
            await showView(page, view);
            assert.equal(await page.locator("img, svg, iframe, a, [onerror]").count(), 0);
            assert.ok((await textOf(page, "main")).includes(text), view);
        }
    }
    await showView(page, "Flame graph");
    assert.equal(await chosenName(page), `f00000${text}`);
    assert.equal(await textOf(page, ".source .current .code"), `secret00001${text}`);
    await page.locator(".frame[aria-selected]").hover();
    assert.equal(await textOf(page, "#tooltip b"), `f00000${text}`);
    await page.getByRole("searchbox").fill(`f00000${text}`);
    assert.match(await textOf(page, ".toolbar .aside"), /^1 function found/);
    for (const [value, title] of [
        ["event", "event"],
        ["region:solve", "CPU time in region solve"],
    ]) {
        await page.getByRole("combobox", { name: "Metric" }).selectOption(value + text);
        assert.equal((await frames(page))[0].name, `All ${title}${text}`);
    }
    await page.getByRole("combobox", { name: "Step" }).selectOption({ index: 2 });
    assert.deepEqual(await page.getByRole("tab").allTextContents(), VIEWS, "this step has no analyses");
    assert.equal((await frames(page))[0].name, "All CPU time");
});
