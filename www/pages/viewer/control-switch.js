// The bar's Control switch. It shows on a server that takes input, and is never on after a reload.

import { byId } from "../../common/dom.js";
import { chosenRecording, followChoices } from "./choices.js";

/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Stats } from "../stats.js" */

/** @param {TilecastView} view */
export function bindControlSwitch(view) {
    const button = byId("control", HTMLButtonElement);
    let offered = false;

    /** @param {boolean} on */
    function turn(on) {
        view.control = on;
        button.ariaChecked = `${on}`;
        button.hidden = !on && (!offered || chosenRecording() !== null);
    }

    /** Keys are for the screen, whichever button of the bar was last clicked. */
    function returnFocus() {
        if (view.control && !document.querySelector(":popover-open")) view.focus();
    }

    button.onclick = () => turn(!view.control && !button.hidden);
    followChoices(() => turn(view.control && chosenRecording() === null));
    view.addEventListener("stats", (event) => {
        offered = /** @type {CustomEvent<Stats>} */ (event).detail.control;
        turn(view.control);
    });
    view.addEventListener("controlchange", () => {
        if (view.controlState === "stopped") turn(false);
        else returnFocus();
    });
    addEventListener("click", ({ target }) => target === view || returnFocus());
    addEventListener("toggle", returnFocus, true);
}
