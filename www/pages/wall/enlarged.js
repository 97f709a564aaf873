// The one tile that streams. Enlarging it is a step of the history, so Back closes it.

import { byId } from "../../common/dom.js";
import { routeUrl } from "../../common/requests.js";
import { TokenForm } from "../../common/token-form.js";
import { TilecastView } from "../../tilecast-view.js";

/** @import { Tile } from "./tile.js" */

export class Enlarged {
    #dialog = byId("enlarged", HTMLDialogElement);
    #view = byId("view", TilecastView);
    #form = new TokenForm((token) => {
        this.#offered = true;
        this.#tile?.credentials.offer(token);
    });
    /** Whether a token from that form is being tried. */
    #offered = false;
    #tiles;
    /** @type {Tile | null} */
    #tile = null;

    /** @param {() => Tile[]} tiles */
    constructor(tiles) {
        this.#tiles = tiles;
        const dialog = this.#dialog;
        dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
        dialog.addEventListener("close", () => {
            if (!this.#tile || dialog.open) return;
            this.#show(null);
            if (history.state?.enlarged) history.back();
        });
        addEventListener("popstate", () => this.followHistory());
        this.#view.addEventListener("statechange", () => this.#askIfLocked());
    }

    /** @param {Tile} tile */
    open(tile) {
        history.pushState({ enlarged: tile.server.href }, "");
        this.#show(tile);
    }

    /** Shows the tile that the history's entry names, as long as the wall has it. */
    followHistory() {
        const address = history.state?.enlarged;
        const tile = this.#tiles().find((each) => each.server.href === address) ?? null;
        if (tile !== this.#tile) this.#show(tile);
    }

    /** @param {Tile} tile has just been polled, which may have found a token that works */
    notePoll(tile) {
        if (tile !== this.#tile) return;
        this.#useToken(tile);
        if (this.#view.state === "unauthorized" && !tile.credentials.locked) this.#view.reload();
        if (this.#offered && tile.credentials.refusedOffer) this.#form.complain();
        if (tile.credentials.refusedOffer || !tile.credentials.locked) this.#offered = false;
    }

    /** @param {Tile | null} tile */
    #show(tile) {
        this.#tile = tile;
        this.#offered = false;
        this.#form.reset();
        this.#view.src = tile ? routeUrl(tile.server, "").href : "";
        if (!tile) {
            this.#dialog.close();
            return;
        }
        this.#useToken(tile);
        byId("enlarged-name", HTMLElement).textContent = tile.name;
        if (!this.#dialog.open) this.#dialog.showModal();
    }

    /** @param {Tile} tile */
    #useToken({ server, credentials: { token } }) {
        const viewer = routeUrl(server, "");
        if (token) viewer.hash = `token=${encodeURIComponent(token)}`;
        byId("enlarged-link", HTMLAnchorElement).href = viewer.href;
        this.#view.setAttribute("token", token ?? "");
    }

    #askIfLocked() {
        const locked = this.#view.state === "unauthorized";
        this.#view.replaceChildren(locked ? this.#form.element : "");
        this.#form.ask(locked);
    }
}
