// The left half of the bar, and the tab's title: the state, and what is showing.

import { byId } from "../../common/dom.js";
import { WORDS } from "../../common/states.js";
import { formatRate } from "../../common/units.js";
import { subjectName } from "./subject.js";

/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Traffic } from "../../worker/protocol.js" */

/**
 * @param {TilecastView} view
 * @param {string | null} recordingName null for the live screen
 * @param {Traffic | null} traffic
 */
export function showStatus(view, recordingName, traffic) {
    const [label, tone] = WORDS[view.condition].badge;
    const badge = byId("status", HTMLElement);
    badge.textContent = label;
    badge.dataset.tone = tone;

    const fidelity = byId("fidelity", HTMLElement);
    fidelity.hidden = view.canvas.width === 0 || (view.exact && view.state !== "live");
    fidelity.textContent = view.exact ? "Exact" : "Draft";
    fidelity.dataset.tone = view.exact ? "" : "warn";
    fidelity.title = view.exact ? "Every pixel is the screen's own." : "What moves fast is lossy, or late. It becomes exact as it rests.";

    const { width, height } = view.canvas;
    const { scale } = view.lens;
    const flowing = view.state === "live" && traffic;
    const parts = [
        recordingName ?? (subjectName() && `\u2068${subjectName()}\u2069`),
        width > 0 && `${width} × ${height}`,
        width > 0 && scale && scale !== 1 && `${Math.round(100 * scale)}%`,
        flowing && `${Math.round(traffic.fps)} fps`,
        flowing && formatRate(traffic.bytesPerSecond),
    ];
    byId("readout", HTMLElement).textContent = parts.filter(Boolean).join(" · ");

    const place = location.host + location.pathname.replace(/\/[^/]*$/, "");
    const alert = view.controlState === "on" ? "In control" : tone !== "good" && label;
    const title = [alert, recordingName ?? subjectName() ?? place, "tilecast"];
    document.title = title.filter(Boolean).join(" · ");
}
