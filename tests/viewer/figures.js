// A real MPI run's page has the figures of the text report.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
    assertNear,
    assertTime,
    browse,
    chosenName,
    frames,
    gridRows,
    rankprof,
    reportJson,
    showView,
    sum,
    tablesOf,
    textOf,
} from "./browser.js";

const results = process.argv[2];
const summary = reportJson(results);
const functions = reportJson(results, "--view", "functions");
const total = sum(functions.map((row) => row.exclusive));
const named = (name) => functions.find((row) => row.function === name);

async function checkSummary(page) {
    const text = rankprof("report", results);
    assert.equal(await page.title(), "uneven · rankprof");
    assert.equal(await textOf(page, ".verdict"), summary.verdict);
    assert.deepEqual(
        await page.$$eval(".findings h3", (all) => all.map((h) => h.firstChild.textContent)),
        summary.findings.map((finding) => finding.title),
    );
    assert.equal(await textOf(page, ".lead .legend b"), text.match(/compute (\S+%)/)[1]);
    assert.equal(
        await textOf(page, ".tile:has-text('Load balance') dd"),
        text.match(/load balance (\S+%)/)[1],
    );
    assert.equal(await textOf(page, ".tile:has-text('Peak memory') dd"), text.match(/peak (\S+ \w+)/)[1]);
    const [label, ...figures] = await page
        .locator("[aria-label=Hotspots] tbody tr")
        .first()
        .locator("td")
        .allTextContents();
    const line = text.split("\n").find((each) => each.includes(label) && /^ *[\d.]+%/.test(each));
    assert.deepEqual(figures.slice(0, 4), line.trim().split(/ {2,}/).slice(0, 4));
}

async function checkFlameGraph(page) {
    await showView(page, "Flame graph");
    const drawn = await frames(page);
    for (const name of ["main", "heavy", "light"])
        assertNear(
            sum(drawn.filter((frame) => frame.name === name).map((frame) => frame.share)),
            named(name).inclusive / total,
            0.002,
        );
    await page.getByRole("searchbox").fill("DESCEND");
    assert.deepEqual(
        [...new Set((await frames(page)).filter((frame) => frame.found).map((frame) => frame.name))],
        ["descend"],
    );
    const share = (await textOf(page, ".toolbar .aside")).match(/^1 function found, with ([\d.]+)%/)[1];
    assertNear(share / 100, named("descend").inclusive / total, 0.00051);
    await page.getByRole("searchbox").fill("");
}

async function checkFunctions(page) {
    await showView(page, "Functions");
    const rows = await gridRows(page);
    for (const name of ["spin", "light"]) {
        const [, self, all, max] = rows.find((row) => row.name === name).cells;
        assertTime(self[0], named(name).exclusive);
        assertTime(all[0], named(name).inclusive);
        assertTime(max[0], named(name).exclusive_max);
        assert.equal(max[1], `rank ${named(name).exclusive_max_rank}`);
    }
    await page.getByRole("button", { name: "Function", exact: true }).click();
    await page.getByRole("searchbox").fill("uneven.c");
    assert.deepEqual(
        (await gridRows(page)).map((row) => row.name),
        ["descend", "heavy", "light", "main", "spin"],
    );
    await page.getByRole("button", { name: /^Function/ }).click();
    assert.equal((await gridRows(page))[0].name, "spin");
    await page.getByRole("searchbox").fill("");
}

/** Opens the heaviest branch under a root, and follows it in the text report's tree. */
async function checkTree(page, title, view, root, sides) {
    await showView(page, title);
    // A view opens at the function chosen before, and draws only the rows near it.
    await page.getByRole("treegrid").press("Home");
    await page.locator(".row .name").getByText(root, { exact: true }).click();
    await page.keyboard.press("*");
    const rows = await gridRows(page);
    const tree = reportJson(results, "--view", view);
    let node = tree.find((row) => row.function === root);
    let at = rows.findIndex((row) => row.name === root);
    for (let depth = 0; depth < 5; depth++, at++) {
        assert.deepEqual([rows[at].name, rows[at].depth], [node.function, depth]);
        sides.forEach((side, i) => assertTime(rows[at].cells[1 + i][0], node[side]));
        node = tree.find((row) => row.parent === node.id);
    }
}

async function checkInspector(page) {
    await showView(page, "Summary");
    await page.locator("[aria-label=Hotspots] .link").getByText("spin", { exact: true }).click();
    assert.equal(await chosenName(page), "spin");
    const line = reportJson(results, "--view", "lines").find((row) => row.function === "spin");
    const [, self, number, code] = await page.locator(".source .current > *").allTextContents();
    assertNear(parseFloat(self) / 100, line.exclusive / total, 0.00051);
    assert.equal(Number(number), line.line);
    assert.equal(code, readFileSync(line.file, "utf8").split("\n")[line.line - 1]);

    await page.keyboard.press("Tab");
    await page.locator(".inspector .plot").focus();
    for (const rank of reportJson(results, "--view", "ranks", "--function", "spin")) {
        assert.equal(await textOf(page, "#tooltip b"), `Rank ${rank.rank} on ${rank.host}`);
        assertTime(await textOf(page, "#tooltip div"), rank.inclusive);
        await page.keyboard.press("ArrowRight");
    }
    await page.getByRole("button", { name: "Calls" }).click();
    await page.locator(".calls .link").getByText("descend").click();
    assert.equal(await chosenName(page), "descend");
}

async function checkRanks(page) {
    await showView(page, "Ranks");
    const ranks = reportJson(results, "--view", "ranks").sort((a, b) => b.useful_time - a.useful_time);
    const rows = await gridRows(page);
    assert.deepEqual(
        rows.map((row) => Number(row.cells[0])),
        ranks.map((rank) => rank.rank),
    );
    rows.forEach((row, i) => assertTime(row.cells[2][0], ranks[i].useful_time));

    const { heat, bins } = await tablesOf(page);
    const seconds = (band) =>
        sum(
            bins.start.map((start, i) => (bins.end[i] - start) * heat.compute[band * bins.start.length + i]),
        ) / 1000;
    assert.ok(seconds(2) > 1.5 * seconds(0), "the heat map shows that rank 2 computes the longest");
    const timeline = sum(reportJson(results, "--view", "timeline").map((bin) => bin.compute_time));
    assertNear((seconds(3) * summary.cores) / timeline, 1, 0.15);
    const painted = await page.$$eval(".heat canvas", (all) =>
        all.map((canvas) =>
            canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean),
        ),
    );
    assert.deepEqual(painted, [true, true]);
}

await browse(async (open) => {
    const page = await open(`${results}/report.html`);
    await checkSummary(page);
    await checkFlameGraph(page);
    await checkFunctions(page);
    await checkTree(page, "Top-down", "top-down", "main", ["inclusive", "exclusive"]);
    await checkTree(page, "Bottom-up", "bottom-up", "spin", ["exclusive", "inclusive"]);
    await checkInspector(page);
    await checkRanks(page);
});
