// The one tooltip. Screen readers hear it when the keyboard moves it.
import { fill, make } from "./dom.js";

const TOOLTIP_GAP = 14;
const tooltip = make("div", { id: "tooltip", role: "status", hidden: "" });

/**
 * @param {{clientX: number, clientY: number}} at
 * @param {string} title
 * @param {string[]} lines
 */
export function showTooltip({ clientX, clientY }, title, lines) {
    fill(tooltip, [make("b", {}, title), ...lines.map((line) => make("div", {}, line))]);
    if (!tooltip.isConnected) document.body.append(tooltip);
    tooltip.hidden = false;
    const { width, height } = tooltip.getBoundingClientRect();
    const fitsBelow = clientY + TOOLTIP_GAP + height < innerHeight;
    tooltip.style.left = `${Math.max(0, Math.min(clientX + TOOLTIP_GAP, innerWidth - width - TOOLTIP_GAP))}px`;
    tooltip.style.top = `${fitsBelow ? clientY + TOOLTIP_GAP : clientY - TOOLTIP_GAP - height}px`;
}

export function hideTooltip() {
    tooltip.hidden = true;
}
