// The tokens that may open one server. Servers change theirs one by one, so each keeps to the token
// that last worked for it, and tries the others once that is refused. No token goes to another
// origin than the one that it was given for.

import { conditionOf } from "../../common/states.js";
import { pageToken, tabStore } from "../storage.js";

/** @param {string} origin */
const nameOfShared = (origin) => `token for all of ${origin}`;

/**
 * @param {string} origin
 * @param {string} token for its servers that are yet to be listed too
 */
export function offerToOrigin(origin, token) {
    tabStore.set(nameOfShared(origin), token);
}

export class Credentials {
    /** @type {string | null} the one that last worked */
    token;
    locked = false;
    /** Whether it has refused a token that was offered while it was locked. */
    refusedOffer = false;
    origin;
    #name;
    #nameOfLast;
    #own;
    #offers = 0;

    /**
     * @param {string} server
     * @param {string | null} own from its address; such a server is not shown the wall's
     */
    constructor(server, own) {
        this.#name = `token of ${server}`;
        this.#nameOfLast = `last token of ${server}`;
        this.#own = own;
        this.origin = new URL(server).origin;
        this.token = own ?? (tabStore.get(this.#nameOfLast) || this.#wallToken);
    }

    get #wallToken() {
        return this.origin === location.origin ? pageToken.value : null;
    }

    /** @param {string} token */
    offer(token) {
        tabStore.set(this.#name, token);
        this.refusedOffer = false;
        this.#offers++;
    }

    /**
     * @template Result
     * @param {(token: string | null) => Promise<Result>} ask
     * @returns {Promise<Result>}
     */
    async open(ask) {
        const offers = this.#offers;
        const usual = this.#own ? [this.#own] : [this.#wallToken, tabStore.get(nameOfShared(this.origin))];
        const others = [tabStore.get(this.#name), ...usual].filter(Boolean);
        let refusal;
        for (const token of new Set([this.token, ...others])) {
            try {
                const result = await ask(token);
                this.#keep(token);
                return result;
            } catch (error) {
                refusal = error;
                if (conditionOf(error, null) === "locked") continue;
                this.#unlock();
                throw error;
            }
        }
        this.locked = true;
        this.refusedOffer = offers > 0 && offers === this.#offers;
        throw refusal;
    }

    /** @param {string | null} token has worked, and must outlast a reload though the wall's own changes */
    #keep(token) {
        this.token = token;
        if (!this.#own) tabStore.set(this.#nameOfLast, token ?? "");
        this.#unlock();
    }

    #unlock() {
        this.locked = this.refusedOffer = false;
        this.#offers = 0;
    }
}
