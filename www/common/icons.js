// Line icons on a 20x20 grid, in the colour of the text around them.

import { makeSvg } from "./dom.js";

/** @type {Record<string, string>} */
const PATHS = {
    back: "M5 4.5v11M15 4.5v11L7.5 10z",
    camera: "M2.5 6.5h3L7 4h6l1.5 2.5h3V16h-15zM7.25 11a2.75 2.75 0 1 0 5.5 0 2.75 2.75 0 0 0-5.5 0",
    chart: "M2 10.5h3.5L8 4l4 12 2.5-5.5H18",
    clipboard: "M7 4.5H4.5v13h11v-13H13M7 2.5h6V6H7z",
    close: "M5 5l10 10M15 5 5 15",
    dash: "M6 10h8",
    down: "M5 7.5l5 5 5-5",
    download: "M10 3v9.5M6 9l4 4 4-4M4 16.5h12",
    expand: "M3 7.5V3h4.5M12.5 3H17v4.5M17 12.5V17h-4.5M7.5 17H3v-4.5",
    eye: "M2 10c4-7 12-7 16 0-4 7-12 7-16 0M8 10a2 2 0 1 0 4 0 2 2 0 0 0-4 0",
    failed: "M2.5 10a7.5 7.5 0 1 0 15 0 7.5 7.5 0 0 0-15 0M7.5 7.5l5 5M12.5 7.5l-5 5",
    fit: "M2.5 4h15v12h-15zM5.5 10.5V13H8M14.5 9.5V7H12M5.5 13l9-6",
    flag: "M5 17V3.5M5 4h10l-2.25 3.25L15 10.5H5",
    forward: "M15 4.5v11M5 4.5v11l7.5-5.5z",
    history: "M3 10a7 7 0 1 0 2-4.9L3 7M3 3.5V7h3.5M10 6.5V10l2.5 1.75",
    keyboard: "M2 5h16v10H2zM5.5 8.5h.01M8.5 8.5h.01M11.5 8.5h.01M14.5 8.5h.01M7 12h6",
    list: "M3.5 5h.01M3.5 10h.01M3.5 15h.01M7 5h10M7 10h10M7 15h10",
    lock: "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3M10 12.25v1.5",
    minus: "M5 10h10",
    offline: "M2.5 4h15v10h-15zM7 17h6M8 7l4 4M12 7l-4 4",
    passed: "M4 10.5l4 4 8-9",
    pause: "M6.5 4.5v11M13.5 4.5v11",
    play: "M6 4v12l10-6z",
    plus: "M5 10h10M10 5v10",
    pointer: "M4 3l12.5 5.5-5.5 2.5-2.5 5.5z",
    search: "M3 8.5a5.5 5.5 0 1 0 11 0 5.5 5.5 0 0 0-11 0M12.5 12.5 17 17",
    sliders:
        "M3 6h7M14 6h3M3 14h3M10 14h7M10 6a2 2 0 1 0 4 0 2 2 0 0 0-4 0M6 14a2 2 0 1 0 4 0 2 2 0 0 0-4 0",
    spinner: "M10 3a7 7 0 1 1-7 7",
    up: "M5 12.5l5-5 5 5",
    warning: "M10 3l8 13.5H2zM10 8.5v3M10 14h.01",
    window: "M2.5 4h15v12h-15zM2.5 7.5h15M5 5.75h.01",
};

/** @param {string} name */
export function icon(name) {
    const attributes = {
        class: `icon ${name}`,
        viewBox: "0 0 20 20",
        width: "20",
        height: "20",
        fill: "none",
        stroke: "currentColor",
        "stroke-width": "1.5",
        "stroke-linecap": "round",
        "stroke-linejoin": "round",
        "aria-hidden": "true",
    };
    return makeSvg("svg", attributes, makeSvg("path", { d: PATHS[name] }));
}

/** Puts its icon into each element of the page that has a `data-icon`. */
export function drawIcons() {
    for (const element of document.querySelectorAll("[data-icon]")) {
        element.prepend(icon(element.getAttribute("data-icon") ?? ""));
    }
}
