// large.js PROFILE PAGE: a page that had to be pruned says so, and its totals are those of the whole profile.
import assert from "node:assert/strict";
import {
    assertNear,
    assertTime,
    browse,
    elementOf,
    frames,
    gridRows,
    reportJson,
    showView,
    sum,
    tablesOf,
    textOf,
} from "./browser.js";

const [profile, file] = process.argv.slice(2);
const { cpu_time: total, ranks } = reportJson(profile);
const [top] = reportJson(profile, "--view", "functions", "--top", "1");
const slowRank = Math.floor((ranks * 7) / 9);

function checkTotals({ paths, functions, pruned }, total) {
    assert.ok(pruned.paths[0] > 0 && pruned.functions[0] > 0);
    assertNear(sum(paths.exclusive) + sum(paths.pruned) + pruned.root_time[0], total, 1e-3);
    assertNear(sum(functions.exclusive) + pruned.function_time[0], total, 1e-3);
    const below = paths.exclusive.map((time, i) => time + paths.pruned[i]);
    paths.parent.forEach((parent, i) => parent !== null && (below[parent] += paths.inclusive[i]));
    below.forEach((time, i) => assertNear(time, paths.inclusive[i], 1e-3));
}

async function checkPrunedRows(page) {
    await showView(page, "Flame graph");
    assert.ok((await frames(page)).some((frame) => frame.name === "<pruned>"));
    assert.ok(await page.locator(".crowd").count(), "narrow frames leave no gap");
    await showView(page, "Top-down");
    assert.ok((await gridRows(page)).some((row) => row.name === "<pruned>"));
    await showView(page, "Functions");
    const rows = await gridRows(page);
    assert.ok(rows.length < 100, "only the rows in sight are drawn");
    assert.ok(rows.some((row) => /^<pruned: [\d,]+ functions>$/.test(row.name)));
    assertTime(rows.find((row) => row.name === top.function).cells[1][0], top.exclusive);
}

async function checkSlowRank(page, { bands, spread }) {
    await page.locator(".switch").getByText("Self").click();
    assert.match(await textOf(page, ".figures"), new RegExp(`Max15.0 s rank ${slowRank}Max over`));
    const band = bands.last.findIndex((last) => last >= slowRank);
    assert.deepEqual(
        bands.last.flatMap((_, i) => (spread.exclusive_max[i] > 14 ? [i] : [])),
        [band],
    );
    await showView(page, "Ranks");
    assert.equal(Number((await gridRows(page))[0].cells[0]), slowRank);
    assert.match(await textOf(page, "[aria-label=Totals] .aside"), /^Pruned: of 100,000 ranks/);
}

async function checkAnalyses(page) {
    await showView(page, "MPI");
    const peers = await page.locator("[aria-label='MPI peers']").innerText();
    assert.match(peers, /Pruned: these are the first 1,000 of 200,000 rows/);
    const { points, chart } = await elementOf(page, "view", "mpi-peers");
    assert.ok(peers.includes(`A square adds up ${chart.width[0].toLocaleString("en")} by`));
    assert.ok(ranks / chart.width[0] > 100, "a sparse matrix keeps its detail");
    assert.equal(sum(points[2]), ranks * (2 ** 10 + 2 ** 20), "the matrix has the rows that were pruned");
    const far = points[2].flatMap((bytes, i) =>
        bytes > 2 ** 20 * 10 ? Math.abs(points[0][i] - points[1][i]) : [],
    );
    assert.ok(far.length && far.every((squares) => Math.abs(squares - ranks / 2 / chart.width[0]) <= 1));
}

await browse(async (open) => {
    const page = await open(file);
    assert.match(await textOf(page, "[aria-label='About this run']"), /PrunedThe lightest [\d,]+ call paths/);
    const tables = await tablesOf(page);
    checkTotals(tables, total);
    const wall = await elementOf(page, "metric", "wall_time");
    checkTotals(wall, wall.metric.total[0]);
    await checkAnalyses(page);
    await page.goto(page.url().replace(/#.*/, "#metric=cpu_time"));
    await checkPrunedRows(page);
    await checkSlowRank(page, tables);
});
