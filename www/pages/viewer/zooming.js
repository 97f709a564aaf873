// The bar's zoom buttons, their keys, and the zoom's place in the address.

import { byId } from "../../common/dom.js";
import { choice, choose } from "./choices.js";

/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Shortcut } from "./shortcuts.js" */

const STEP = Math.SQRT2;
const PAN_PX = 80;
/** Browsers limit how often an address may change, so it waits for a gesture to end. */
const SETTLE_MS = 200;

/**
 * @param {TilecastView} view
 * @param {() => void} remember is called after a change that is no gesture
 * @returns {Shortcut[]}
 */
export function bindZooming(view, remember) {
    const { lens } = view;
    const actual = byId("actual", HTMLButtonElement);
    const [zoomIn, zoomOut] = [STEP, 1 / STEP].map((factor) => () => lens.zoomBy(factor));
    byId("zoom-in", HTMLButtonElement).onclick = zoomIn;
    byId("zoom-out", HTMLButtonElement).onclick = zoomOut;
    actual.onclick = () => {
        lens.toggleActual();
        remember();
    };
    view.addEventListener("zoom", () => (actual.ariaPressed = `${lens.scale === 1}`));

    const pan = (/** @type {number} */ x, /** @type {number} */ y) => () =>
        lens.panBy(x * PAN_PX, y * PAN_PX);
    return [
        { label: "Zoom in or out", keys: { "+": zoomIn, "=": zoomIn, "-": zoomOut } },
        { label: "Fit the window", keys: { 0: () => lens.fit() } },
        {
            label: "Pan",
            keys: {
                ArrowLeft: pan(-1, 0),
                ArrowUp: pan(0, -1),
                ArrowDown: pan(0, 1),
                ArrowRight: pan(1, 0),
            },
            applies: () => lens.scale !== null,
        },
    ];
}

/**
 * @param {TilecastView} view
 * @returns {() => void} writes the address at once
 */
export function keepInAddress(view) {
    const inAddress = () => `${choice("zoom")} ${choice("at")}`;
    let followed = "";
    let timer = 0;

    function follow() {
        if (inAddress() === followed) return;
        followed = inAddress();
        view.lens.set(choice("zoom"), choice("at"));
    }

    function remember() {
        const { scale, centre } = view.lens;
        if (view.canvas.width === 0 && scale && choice("zoom")) return;
        const zoom = scale === 1 ? "actual" : scale && Number(scale.toPrecision(3));
        const at = centre && `${Math.round(centre.x)},${Math.round(centre.y)}`;
        followed = `${zoom} ${at}`;
        if (followed !== inAddress()) choose({ zoom: zoom ? `${zoom}` : null, at });
    }

    addEventListener("choice", follow);
    view.addEventListener("zoom", () => {
        clearTimeout(timer);
        timer = setTimeout(remember, SETTLE_MS);
    });
    follow();
    return remember;
}
