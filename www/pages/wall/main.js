// The wall: a grid of the servers in wall.json. Tiles poll, and only the enlarged one streams.

import { byId, make } from "../../common/dom.js";
import { drawIcons } from "../../common/icons.js";
import { explain, requestJson } from "../../common/requests.js";
import { sleep } from "../../common/time.js";
import { TokenForm } from "../../common/token-form.js";
import { pageToken } from "../storage.js";
import { Credentials, offerToOrigin } from "./credentials.js";
import { Enlarged } from "./enlarged.js";
import { Tile, withConnection } from "./tile.js";

const STILL_AFTER_S = 60;
const LIST_MS = 2000;
const LIST_TIMEOUT_MS = 5000;
const NARROWEST_TILE_PX = 170;
/** A tile's caption and the gap under it. */
const TILE_EXTRA_PX = 48;
/** The order of the summary. */
const TONES = ["good", "accent", "warn", "bad", ""];

const grid = byId("grid", HTMLElement);
const list = new URL("wall.json", location.href);
/** @type {Tile[]} */
let tiles = [];
const enlarged = new Enlarged(() => tiles);
const form = new TokenForm(offer);
/** How many were locked when the last token was entered. If all still are, it was wrong. */
let offeredTo = NaN;
/** @type {string | undefined} the one that the prompt is for */
let askedOrigin;
/** Ends the wait for the next reading of the list. */
let wait = new AbortController();
pageToken.takeFromAddress(() => wait.abort());
const listCredentials = new Credentials(list.href, null);

async function followList() {
    for (;;) {
        wait = new AbortController();
        try {
            if (!document.hidden) arrange((await withConnection(list, "answering", readList)).servers);
        } catch (error) {
            // The tiles have their own servers, and carry on without the list.
            const waiting = tiles.length === 0 && !listCredentials.locked;
            showMessage(waiting ? "Reconnecting…" : "", explain(error, list));
        }
        prompt();
        await sleep(LIST_MS, wait.signal);
    }
}

/** @returns {Promise<{servers: string[]}>} */
function readList() {
    const signal = AbortSignal.timeout(LIST_TIMEOUT_MS);
    return listCredentials.open((token) => requestJson(list, { token, signal }));
}

/** @param {string} title empty for no message */
function showMessage(title, text = "") {
    byId("message", HTMLElement).hidden = !title;
    byId("message-title", HTMLElement).textContent = title;
    byId("message-text", HTMLElement).textContent = text;
}

function allCredentials() {
    return [listCredentials, ...tiles.map(({ credentials }) => credentials)];
}

/** Those of one origin, so that no server learns the token of another. */
function lockedCredentials() {
    const all = allCredentials().filter(({ locked }) => locked);
    const stays = !listCredentials.locked && all.some(({ origin }) => origin === askedOrigin);
    if (!stays && askedOrigin !== all[0]?.origin) {
        askedOrigin = all[0]?.origin;
        offeredTo = NaN;
        form.reset();
    }
    return all.filter(({ origin }) => origin === askedOrigin);
}

/** Asks for a token for as long as anything is locked. */
function prompt() {
    const locked = lockedCredentials();
    const screens = locked.length === 1 ? "1 screen needs" : `${locked.length} screens need`;
    const subject = locked.includes(listCredentials) ? "This wall needs" : screens;
    const title = askedOrigin === location.origin ? `${subject} a token` : `${screens} the token of ${askedOrigin}`;
    byId("prompt-title", HTMLElement).textContent = title;
    byId("prompt", HTMLElement).hidden = locked.length === 0;
    form.ask(locked.length > 0);
    const refused = locked.every(({ refusedOffer }) => refusedOffer);
    if (refused && locked.length === offeredTo) {
        form.complain();
        offeredTo = NaN;
    }
}

/** @param {string} token */
function offer(token) {
    const locked = allCredentials().filter((it) => it.locked && it.origin === askedOrigin);
    if (locked.includes(listCredentials)) {
        // Kiosks may still have the wall's old token, and some may be away or unlisted just now.
        if (listCredentials.token) offerToOrigin(location.origin, listCredentials.token);
        pageToken.value = token;
    } else if (askedOrigin) {
        offerToOrigin(askedOrigin, token);
    }
    offeredTo = locked.length;
    for (const credentials of locked) credentials.offer(token);
    wait.abort();
}

/** @param {string[]} servers those that have a tile keep it, with its picture */
function arrange(servers) {
    if (servers.length > 0) showMessage("");
    else showMessage("This wall is empty", "Start tilecast with --wall URL for each screen to show here.");
    const total = `${servers.length} ${servers.length === 1 ? "screen" : "screens"}`;
    byId("total", HTMLElement).textContent = total;
    if (servers.join("\n") === tiles.map(({ address }) => address).join("\n")) return;

    const spare = [...tiles];
    tiles = servers.map((address) => {
        const at = spare.findIndex((tile) => tile.address === address);
        return at < 0 ? startTile(address) : spare.splice(at, 1)[0];
    });
    for (const tile of spare) tile.remove();
    grid.append(...tiles.map(({ element }) => element));
    layOut();
    summarize();
    enlarged.followHistory();
}

/** @param {string} address */
function startTile(address) {
    const still = Number.parseFloat(new URLSearchParams(location.search).get("still") ?? "");
    const tile = new Tile(address, still >= 0 ? still : STILL_AFTER_S);
    tile.button.onclick = () => enlarged.open(tile);
    tile.poll(() => {
        summarize();
        prompt();
        enlarged.notePoll(tile);
    });
    return tile;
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

function summarize() {
    const statuses = tiles.flatMap(({ status }) => (status ? [status] : []));
    statuses.sort((a, b) => TONES.indexOf(a[1]) - TONES.indexOf(b[1]) || a[0].localeCompare(b[0]));
    const badges = [...new Map(statuses)].map(([label, tone]) => {
        const count = statuses.filter(([each]) => each === label).length;
        const attributes = { class: "badge", "data-tone": tone };
        return make("span", attributes, `${count} ${label.toLowerCase()}`);
    });
    // A screen reader speaks up at every change of the summary.
    const summary = byId("summary", HTMLElement);
    const text = badges.map((badge) => badge.textContent).join("");
    if (summary.textContent !== text) summary.replaceChildren(...badges);
}

/** The page's policy names the servers that were listed when it loaded, and bars any other. */
function reloadForNewServers() {
    const origins = tiles.map(({ server }) => server.origin).join();
    if (origins === reloadedFor) return;
    history.replaceState({ ...history.state, reloadedFor: origins }, "");
    location.reload();
}

// That mark stops a loop of reloads, so it counts for one load alone.
const { reloadedFor, ...otherState } = history.state ?? {};
history.replaceState(otherState, "");

drawIcons();
addEventListener("securitypolicyviolation", ({ blockedURI }) => {
    if (tiles.some(({ server }) => blockedURI.startsWith(server.origin))) reloadForNewServers();
});
byId("prompt", HTMLElement).append(form.element);
new ResizeObserver(layOut).observe(grid.parentElement ?? grid, { box: "border-box" });
followList();
