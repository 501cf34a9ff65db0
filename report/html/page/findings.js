// The list of findings, in the summary and in each analysis's tab.
import { card, link, make } from "./dom.js";
import { sayPlace, saySeconds } from "./units.js";

/**
 * @param {import("./data.js").Row[]} findings
 * @param {(finding: import("./data.js").Row) => (() => void) | undefined} opener of a finding's place in the source
 */
export function findingsCard(findings, opener) {
    const items = findings.map((finding) => {
        const { title, stake, evidence, advice, file, line } = finding;
        const open = opener(finding);
        return make(
            "li",
            {},
            make(
                "h3",
                {},
                title,
                stake > 0 && make("span", { class: "stake" }, `${saySeconds(stake)} at stake`),
            ),
            make("p", {}, evidence, " ", open && link(`Open ${sayPlace({ file, line })}`, open)),
            advice && make("p", { class: "advice" }, make("b", {}, "Next "), advice),
        );
    });
    return items.length > 0 && card("Findings", make("ol", { class: "findings" }, ...items));
}
