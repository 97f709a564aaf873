// The whole page goes full screen, so that its menus work there. The bar then lies over the picture,
// and slides away while nobody wants it.

import { byId } from "../../common/dom.js";

const LINGER_MS = 2500;

/** @param {() => boolean} pointerIsTaken while it is, only the handle brings the bar back */
export function bindFullScreen(pointerIsTaken) {
    const root = document.documentElement;
    const button = byId("full-screen", HTMLButtonElement);
    let timer = 0;

    function wake() {
        root.classList.add("awake");
        clearTimeout(timer);
        timer = setTimeout(() => root.classList.remove("awake"), LINGER_MS);
    }

    button.hidden = !document.fullscreenEnabled;
    button.onclick = () =>
        document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen();
    root.addEventListener("fullscreenchange", () => {
        button.ariaPressed = `${document.fullscreenElement !== null}`;
        wake();
    });
    for (const type of ["pointermove", "pointerdown"]) {
        addEventListener(type, () => pointerIsTaken() || wake());
        byId("bar", HTMLElement).addEventListener(type, wake);
    }
    byId("bar-handle", HTMLButtonElement).onclick = wake;
}
