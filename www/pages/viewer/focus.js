// Who gets a key: the control that has the focus, or the page's shortcuts. A control that was reached
// with Tab keeps the keys that work it. One that was clicked keeps none, so that the space bar does
// not click it again.

const TYPED_IN = "textarea, input:not([type=checkbox], [type=range])";

let byPointer = false;
addEventListener("pointerdown", () => (byPointer = true), true);
addEventListener("keydown", ({ key }) => (byPointer &&= key !== "Tab"), true);

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} false if the control keeps it
 */
export function claimKey(event) {
    const [target] = event.composedPath();
    if (!(target instanceof HTMLElement)) return true;
    if (target.matches(TYPED_IN)) return false;
    const pressed = event.key === " " && target.matches("button, select, [type=checkbox]");
    if (byPointer) {
        if (pressed) target.blur();
        return true;
    }
    // In a menu, letters find an entry of a list.
    const chooses = /^(Arrow|Home|End)/.test(event.key) || target.closest("[popover]") !== null;
    return !pressed && !(chooses && target.matches("select"));
}
