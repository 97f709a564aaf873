// What the live picture is of. A window is known by its key, and named by its title.

import { tabStore } from "../tab-store.js";
import { choice, choose } from "./choices.js";

/** @import { WindowReport } from "../../element/window-pin.js" */

/** @returns {string | null} null for the whole screen */
export function subjectName() {
    if (choice("window") === null) return choice("title") ?? choice("monitor");
    const title = tabStore.get(`title:${choice("window_key")}`);
    return title === "" ? "Untitled" : title;
}

/**
 * The title outlasts the window and a reload, and stays out of links.
 * @param {WindowReport} window
 */
export function rememberTitle({ key, title }) {
    tabStore.set(`title:${key}`, title);
}

/**
 * Completes an address that had only the window's id.
 * @param {WindowReport} window
 */
export function adoptWindow(window) {
    rememberTitle(window);
    choose({ window_key: window.key });
}
