// The wall: a grid of the servers in wall.json. Tiles poll, and only the enlarged one streams.

import { byId, make } from "../../common/dom.js";
import { drawIcons } from "../../common/icons.js";
import { Refusal, explain, requestJson, routeUrl, splitToken } from "../../common/requests.js";
import { sleep } from "../../common/time.js";
import { TilecastView } from "../../tilecast-view.js";
import { Token } from "../token.js";
import { TONES, Tile } from "./tile.js";

const STILL_AFTER_S = 60;
const RETRY_MS = 2000;
const NARROWEST_TILE_PX = 170;
/** A tile's caption and the gap under it. */
const TILE_EXTRA_PX = 48;

const grid = byId("grid", HTMLElement);
const dialog = byId("enlarged", HTMLDialogElement);
const view = byId("view", TilecastView);
const token = new Token(load);
let loading = new AbortController();

async function load() {
    loading.abort();
    loading = new AbortController();
    const { signal } = loading;
    grid.replaceChildren();
    while (!signal.aborted) {
        try {
            const { servers } = await requestJson("wall.json", { token: token.value, signal });
            build(servers, signal);
            return;
        } catch (error) {
            if (error instanceof Refusal && error.status === 401) {
                say("This wall needs a token");
                token.ask(true);
                return;
            }
            say("Reconnecting…", explain(error, location.href));
            await sleep(RETRY_MS, signal);
        }
    }
}

/** @param {string} title empty for no message */
function say(title, text = "") {
    token.ask(false);
    byId("message", HTMLElement).hidden = !title;
    byId("message-title", HTMLElement).textContent = title;
    byId("message-text", HTMLElement).textContent = text;
}

/**
 * @param {string[]} servers
 * @param {AbortSignal} signal
 */
function build(servers, signal) {
    if (servers.length > 0) say("");
    else say("This wall is empty", "Start tilecast with --wall URL for each screen to show here.");
    const still = Number.parseFloat(new URLSearchParams(location.search).get("still") ?? "");
    const tiles = servers.map((address) => {
        const { url, token: own } = splitToken(new URL(address, location.href));
        return new Tile(url, own ?? token.value, still >= 0 ? still : STILL_AFTER_S);
    });
    for (const tile of tiles) {
        grid.append(make("li", {}, tile.button));
        tile.button.onclick = () => enlarge(tile);
        tile.poll(() => summarize(tiles), signal);
    }
    const total = `${tiles.length} ${tiles.length === 1 ? "screen" : "screens"}`;
    byId("total", HTMLElement).textContent = total;
    layOut();
}

/** The fewest columns with which all tiles fit the window, unless that makes them too narrow. */
function layOut() {
    const { clientWidth: width, clientHeight: height } = grid.parentElement ?? grid;
    const count = grid.childElementCount;
    const heightWith = (/** @type {number} */ columns) =>
        Math.ceil(count / columns) * ((width / columns) * (9 / 16) + TILE_EXTRA_PX);
    let columns = 1;
    while (heightWith(columns) > height && width / (columns + 1) >= NARROWEST_TILE_PX) columns++;
    grid.style.setProperty("--columns", `${columns}`);
}

/** @param {Tile[]} tiles */
function summarize(tiles) {
    const badges = Object.entries(TONES).flatMap(([condition, tone]) => {
        const count = tiles.filter((tile) => tile.condition === condition).length;
        const attributes = { class: "badge", "data-tone": tone };
        return count > 0 ? make("span", attributes, `${count} ${condition}`) : [];
    });
    // A screen reader speaks up at every change of the summary.
    const summary = byId("summary", HTMLElement);
    const text = badges.map((badge) => badge.textContent).join("");
    if (summary.textContent !== text) summary.replaceChildren(...badges);
}

/** @param {Tile} tile */
function enlarge(tile) {
    const viewer = routeUrl(tile.server, "");
    view.setAttribute("token", tile.token ?? "");
    view.src = viewer.href;
    if (tile.token) viewer.hash = `token=${encodeURIComponent(tile.token)}`;
    byId("enlarged-link", HTMLAnchorElement).href = viewer.href;
    byId("enlarged-name", HTMLElement).textContent = tile.name;
    dialog.showModal();
}

drawIcons();
byId("token-place", HTMLElement).replaceWith(token.form);
dialog.addEventListener("close", () => (view.src = ""));
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
addEventListener("resize", layOut);
load();
