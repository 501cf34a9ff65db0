// The view of the ranks: what each did over time, and their totals.
import { aside, card, make, meter } from "./dom.js";
import { makeGrid } from "./grid.js";
import { heatMap } from "./heat.js";
import { sayBytes, sayCount, saySeconds } from "./units.js";

/** @typedef {import("./grid.js").GridColumn<import("./data.js").Row>} RankColumn */

/**
 * @param {string} title
 * @param {string} name
 * @param {(value: number) => string} say
 * @returns {RankColumn}
 */
function rankColumn(title, name, say) {
    return {
        title,
        width: "minmax(84px,1fr)",
        isNumber: true,
        key: (rank) => rank[name] ?? 0,
        cell: (rank) => [say(rank[name])],
    };
}

/** @param {import("./data.js").Step} step */
function rankColumns(step) {
    /** @type {RankColumn[]} */
    const columns = [
        { title: "Rank", width: "76px", key: (rank) => rank.rank, cell: (rank) => [String(rank.rank)] },
        {
            title: "Host",
            width: "minmax(120px,2fr)",
            key: (rank) => rank.host,
            cell: ({ host }) => [make("span", { class: "name", title: host }, host)],
        },
        {
            ...rankColumn("Useful", "useful_time", saySeconds),
            hint: "CPU time outside MPI and the OpenMP runtime",
            width: "160px",
            cell: (rank) => [saySeconds(rank.useful_time), meter(rank.useful_relative ?? 0, "compute")],
        },
    ];
    /** @type {[string, string, (value: number) => string][]} */
    const others = [
        ["MPI", "mpi_time", saySeconds],
        ["OpenMP", "openmp_time", saySeconds],
        ["Kernel", "kernel_time", saySeconds],
        ["CPU", "cpu_time", saySeconds],
        ["Elapsed", "elapsed", saySeconds],
        ["Memory", "max_rss", sayBytes],
        ["Threads", "threads", sayCount],
    ];
    for (const other of others)
        if (step.ranks.some((rank) => rank[other[1]])) columns.push(rankColumn(...other));
    columns.push({
        title: "CPUs",
        width: "minmax(80px,1fr)",
        key: (rank) => rank.cpus,
        cell: ({ cpus }) => [make("span", { class: "where", title: cpus }, cpus)],
    });
    return columns;
}

/** @param {import("./data.js").Step} step */
export function makeRanks(step) {
    const grid = makeGrid({ label: "Ranks", columns: rankColumns(step), sortBy: "Useful" });
    const half = sayCount(step.ranks.length / 2);
    const pruned =
        step.ranks.length < step.summary.ranks &&
        aside(
            `Pruned: of ${sayCount(step.summary.ranks)} ranks, these are the ${half} with the most useful time and the ${half} with the least.`,
        );
    const element = make(
        "div",
        { class: "sheet" },
        card("Ranks over time", heatMap(step, 512)),
        card("Totals", pruned, grid.element),
    );
    return { element, show: () => grid.show({ roots: step.ranks }) };
}
