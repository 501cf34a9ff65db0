// viewer.js BUILD: the size of report.html, the time to write and to open it, and the times of diff and export,
// on made-up profiles. Each time is the median of five.
import { execFileSync } from "node:child_process";
import { mkdtempSync, openSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { browse } from "../tests/viewer/browser.js";

const build = process.argv[2];
const REPEATS = 5;
// As make_profile takes them: steps, ranks, functions, call paths, values and time bins for each rank.
const SHAPES = {
    "16 ranks, 2,000 paths": [1, 16, 500, 2000, 1000, 120],
    "100,000 ranks, 20,000 paths": [1, 100000, 3000, 20000, 200, 120],
    "100,000 ranks, 1,000,000 paths": [1, 100000, 50000, 1000000, 200, 120],
};

async function median(measure) {
    const times = [];
    while (times.length < REPEATS) times.push(await measure());
    return `${times.sort((a, b) => a - b)[REPEATS >> 1].toFixed(0)} ms`;
}

function timeCommand(output, ...words) {
    const start = performance.now();
    execFileSync(`${build}/rankprof`, words, { stdio: ["ignore", openSync(output, "w"), "inherit"] });
    return performance.now() - start;
}

/** From the start of the navigation until a frame has been drawn. */
async function timeOpening(open, file) {
    const page = await open(file);
    const time = await page.evaluate(
        () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
    );
    await page.close();
    return time;
}

const folder = mkdtempSync(`${tmpdir()}/rankprof-bench-`);
const [profile, file] = [`${folder}/profile.h5`, `${folder}/report.html`];
try {
    for (const [name, shape] of Object.entries(SHAPES)) {
        execFileSync(`${build}/tests/viewer/make_profile`, [
            profile,
            ...shape.map(String),
            "::solve(double*, int)",
        ]);
        const figures = {
            write: await median(() => timeCommand(file, "report", profile, "--format", "html")),
        };
        figures.size = `${(statSync(file).size / 1e6).toFixed(2)} MB`;
        await browse(async (open) => (figures.open = await median(() => timeOpening(open, file))));
        figures.diff = await median(() => timeCommand("/dev/null", "diff", profile, profile));
        for (const format of ["folded", "pprof", "callgrind"])
            figures[format] = await median(() =>
                timeCommand("/dev/null", "export", profile, "--format", format),
            );
        console.log(
            `${name}: ${Object.entries(figures)
                .map((figure) => figure.join(" "))
                .join(", ")}`,
        );
    }
} finally {
    rmSync(folder, { recursive: true });
}
