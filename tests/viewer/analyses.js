// analyses.js RESULTS NAME: the page of a run of tests/analyses/together/everything.c, on three ranks.
import assert from "node:assert/strict";
import {
    VIEWS,
    assertNear,
    browse,
    chosenName,
    currentView,
    frames,
    press,
    rankprof,
    reportJson,
    showView,
    sum,
    textOf,
} from "./browser.js";

const [results, name] = process.argv.slice(2);
const { analyses } = reportJson(results);
const metricChooser = (page) => page.getByRole("combobox", { name: "Metric" });
const grid = (page, view) => page.getByRole("grid", { name: view, exact: true });
const cellsOf = (page, view) =>
    grid(page, view)
        .locator(".rows .row")
        .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));

/** Each tab has its line, and its first row has the cells of the text report, which may have fewer. */
async function checkTabs(page) {
    assert.deepEqual(await page.getByRole("tab").allTextContents(), [
        ...VIEWS,
        ...analyses.map((row) => row.analysis),
    ]);
    await press(page, "6");
    for (const { analysis, text, view } of analyses) {
        await press(page, "]");
        assert.equal(await textOf(page, ".verdict"), `${analysis} ${text}`);
        const shown = (await cellsOf(page, view))[0].map((cell) => cell.replace("µ", "u"));
        const printed = rankprof("report", results, "--view", view, "--top", "1000").split("\n")[2];
        const cells = printed.trim().split(/ {2,}/);
        assert.deepEqual(
            cells.filter((cell) => !shown.includes(cell) && !cell.includes("...")),
            [],
            `${view}: ${shown}`,
        );
        assert.equal(await page.locator("main").locator("img, b:text-is('bold'), [onerror]").count(), 0);
        assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|undefined|Infinity|\bnull\b/);
        if (["I/O", "Regions"].includes(analysis)) assert.ok((await textOf(page, ".grid")).includes(name));
    }
}

async function checkTables(page) {
    await showView(page, "MPI");
    const functions = async () => (await cellsOf(page, "mpi")).map(([first]) => first);
    await grid(page, "mpi").getByRole("button", { name: "Calls" }).click();
    assert.equal((await functions())[0], "MPI_Sendrecv");
    await grid(page, "mpi").getByRole("button", { name: "Calls" }).click();
    assert.equal((await functions()).at(-1), "MPI_Sendrecv");
    await press(page, "/", ..."SENDR");
    assert.deepEqual(await functions(), ["MPI_Sendrecv"]);
    await grid(page, "mpi-sites").focus();
    await press(page, "Home", "Enter");
    assert.deepEqual(
        [await currentView(page), await metricChooser(page).inputValue(), await chosenName(page)],
        ["Flame graph", "mpi_call_time", "exchange"],
    );
    assert.match(await textOf(page, ".source .current .code"), /MPI_Sendrecv/);
}

async function checkCharts(page) {
    const tooltip = () => page.locator("#tooltip").innerText();
    await showView(page, "MPI");
    await press(page, "Tab");
    await page.locator(".matrix .plot").focus();
    await press(page, "ArrowRight");
    assert.match(await tooltip(), /^\D+0 · \D+1\n.* 640 KiB\n.* 20\n/);
    const [strength] = await page.$$eval(".matrix canvas", (all) =>
        all.map((canvas) =>
            [...canvas.getContext("2d").getImageData(0, 0, 3, 3).data].filter((_, i) => i % 4 === 3),
        ),
    );
    assert.deepEqual(strength.map(Math.sign), [0, 1, 0, 0, 0, 1, 1, 0, 0]);
    assert.ok(strength[1] < strength[5] && strength[5] < strength[6]);

    const sizes = page.locator(".view-card:has(.upright)");
    const heights = () =>
        sizes.locator(".band").evaluateAll((bars) => bars.map((bar) => bar.firstChild?.offsetHeight ?? 0));
    const byMessages = await heights();
    assert.equal(byMessages.length, Math.log2(2 ** 18 / 8) + 1, "empty classes keep their room");
    assertNear(byMessages[0] / byMessages.at(-1), 3, 0.1);
    await sizes.locator(".switch").getByText("Bytes").click();
    assert.ok((await heights())[0] < (await heights()).at(-1) / 20);

    await showView(page, "Heap");
    const lines = await page.$$eval(".lines polyline", (all) =>
        all.map((line) => Math.max(...[...line.points].map(({ y }) => 1000 - y))),
    );
    const rows = reportJson(results, "--view", "resident");
    const [resident, heap] = ["resident", "heap"].map((column) =>
        Math.max(...rows.map((row) => row[column])),
    );
    assertNear(lines[1] / lines[0], heap / resident, 0.001);
}

async function checkMetrics(open) {
    const page = await open(`${results}/report.html`);
    await press(page, "2");
    assert.equal(await metricChooser(page).inputValue(), "wall_time");
    const wall = reportJson(results, "--view", "functions", "--metric", "wall_time");
    const widthOf = async (wanted) =>
        sum((await frames(page)).filter((frame) => frame.name === wanted).map((frame) => frame.share));
    assertNear(await widthOf("main"), wall.find((row) => row.function === "main").inclusive_share, 0.002);
    await press(page, "M");
    assert.equal((await frames(page))[0].name, "All CPU time");

    await metricChooser(page).selectOption("io_bytes_written");
    await page.locator(".frame[aria-label^='save,']").click();
    assert.match(await textOf(page, ".inspector .amount"), /^Total 97.7 KiB /);
    await metricChooser(page).selectOption("io_calls");
    await page.reload();
    assert.equal(await chosenName(page), "save");
    assert.match(await textOf(page, ".inspector .amount"), /^Total 1,002 /);

    await page.setViewportSize({ width: 400, height: 800 });
    for (const view of ["Flame graph", ...analyses.map((row) => row.analysis)]) {
        await showView(page, view);
        const widths = await page.$$eval("html, main", (all) => all.map((element) => element.scrollWidth));
        assert.deepEqual(widths, [400, 400], view);
    }
}

await browse(async (open) => {
    const page = await open(`${results}/report.html`);
    await checkTabs(page);
    await checkTables(page);
    await checkCharts(page);
    await checkMetrics(open);
});
