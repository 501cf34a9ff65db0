// An analysis's tab: its line of the summary, its findings, its metrics and its views.
import { aside, link, make } from "./dom.js";
import { findingsCard } from "./findings.js";
import { makeTable } from "./table.js";

/**
 * @param {import("./data.js").Step} step
 * @param {import("./data.js").Row} section
 * @param {import("./summary.js").Links} links
 * @returns {import("./data.js").CodeView}
 */
export function makeAnalysis(step, { analysis, text, left_out: leftOut }, links) {
    const isOwn = (/** @type {import("./data.js").Row} */ row) => row.analysis === analysis;
    /** @param {import("./data.js").Row} row */
    const opener = ({ file, line }) => links.opener({ file, line }, analysis);
    const tables = step.views.filter(isOwn).map(({ view }) => makeTable(view, links.viewText(view), opener));
    const findings = step.findings.filter(({ finding }) =>
        step.sectionFindings.some((row) => isOwn(row) && row.finding === finding),
    );
    const metrics = step.otherMetrics
        .filter((metric) => isOwn(metric) && metric.kept)
        .map(({ name, title }) => link(title, () => links.openMetric(name)));
    const lead = [
        text && make("h2", { class: "verdict" }, make("span", {}, analysis), " ", text),
        metrics.length > 0 && make("p", { class: "aside metric-links" }, "Call paths by", ...metrics),
        leftOut && aside(leftOut),
    ];
    const element = make(
        "div",
        { class: "sheet" },
        lead.some(Boolean) && make("section", { class: "card lead of-analysis" }, ...lead),
        findingsCard(findings, opener),
        ...tables.map((table) => table.element),
    );
    return { element, show: (_found, _choice, search) => tables.forEach((table) => table.show(search)) };
}
