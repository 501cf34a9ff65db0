// opens.js PAGE TEXT [PAGE TEXT]...: every view of each page opens, and the page begins by showing the text.
import assert from "node:assert/strict";
import { browse } from "./browser.js";

await browse(async (open) => {
    for (let i = 2; i < process.argv.length; i += 2) {
        const page = await open(process.argv[i]);
        const [shown, ...views] = await page.evaluate(() => [
            document.body.innerText,
            ...[...document.querySelectorAll("[role=tab]")].map((tab) => {
                tab.click();
                return document
                    .querySelector("main")
                    .innerHTML.match(/.{0,80}(NaN|undefined|Infinity|\bnull\b)/);
            }),
        ]);
        assert.ok(shown.includes(process.argv[i + 1]), shown);
        assert.deepEqual(views.filter(Boolean), []);
        await page.close();
    }
});
