// XXH64 with the seed 0, whose low half is a frame's checksum.

const P1 = 0x9e3779b185ebca87n;
const P2 = 0xc2b2ae3d27d4eb4fn;
const P3 = 0x165667b19e3779f9n;
const P4 = 0x85ebca77c2b2ae63n;
const P5 = 0x27d4eb2f165667c5n;
const STRIPE_BYTES = 32;

const wrap = (/** @type {bigint} */ value) => BigInt.asUintN(64, value);
/** @type {(value: bigint, by: bigint) => bigint} */
const rotate = (value, by) => wrap((wrap(value) << by) | (wrap(value) >> (64n - by)));
/** @type {(lane: bigint, input: bigint) => bigint} */
const round = (lane, input) => wrap(rotate(lane + input * P2, 31n) * P1);

export class Xxh64 {
    /** Each is a low and a high half, as BigInt is too slow for every byte. */
    #lanes = new Int32Array(BigUint64Array.of(P1 + P2, P2, 0n, -P1).buffer);
    #tail = new Uint8Array(0);
    #size = 0;

    /** @param {Uint8Array} bytes */
    add(bytes) {
        const all = new Uint8Array(this.#tail.length + bytes.length);
        all.set(this.#tail);
        all.set(bytes, this.#tail.length);
        const whole = all.length - (all.length % STRIPE_BYTES);
        mixStripes(this.#lanes, new Int32Array(all.buffer, 0, whole / 4));
        this.#tail = all.slice(whole);
        this.#size += bytes.length;
    }

    get lowHalf() {
        const tail = new DataView(this.#tail.buffer);
        let hash = (this.#size < STRIPE_BYTES ? P5 : this.#mergedLanes()) + BigInt(this.#size);
        let at = 0;
        for (; at + 8 <= tail.byteLength; at += 8) {
            hash = rotate(hash ^ round(0n, tail.getBigUint64(at, true)), 27n) * P1 + P4;
        }
        for (; at + 4 <= tail.byteLength; at += 4) {
            hash = rotate(hash ^ (BigInt(tail.getUint32(at, true)) * P1), 23n) * P2 + P3;
        }
        for (const byte of this.#tail.subarray(at)) hash = rotate(hash ^ (BigInt(byte) * P5), 11n) * P1;
        hash = wrap(hash);
        hash = wrap((hash ^ (hash >> 33n)) * P2);
        hash = wrap((hash ^ (hash >> 29n)) * P3);
        return Number(BigInt.asUintN(32, hash ^ (hash >> 32n)));
    }

    #mergedLanes() {
        const lanes = new BigUint64Array(this.#lanes.buffer);
        let hash = [1n, 7n, 12n, 18n].reduce((sum, by, i) => sum + rotate(lanes[i], by), 0n);
        for (const lane of lanes) hash = wrap((hash ^ round(0n, lane)) * P1 + P4);
        return hash;
    }
}

const [P1_LOW, P1_HIGH, P2_LOW, P2_HIGH] = new Int32Array(BigUint64Array.of(P1, P2).buffer);

/**
 * `round`, on halves.
 * @type {(lanes: Int32Array, words: Int32Array) => void}
 */
function mixStripes(lanes, words) {
    for (let at = 0; at < words.length; at += 2) {
        const lane = at & 7;
        const sum = (lanes[lane] >>> 0) + (Math.imul(words[at], P2_LOW) >>> 0);
        const carry = sum > 0xffffffff ? 1 : 0;
        const high = lanes[lane + 1] + highProduct(words[at], words[at + 1], P2_LOW, P2_HIGH) + carry;
        const [turnedLow, turnedHigh] = [(sum << 31) | (high >>> 1), (high << 31) | (sum >>> 1)];
        lanes[lane] = Math.imul(turnedLow, P1_LOW);
        lanes[lane + 1] = highProduct(turnedLow, turnedHigh, P1_LOW, P1_HIGH);
    }
}

/** @type {(aLow: number, aHigh: number, bLow: number, bHigh: number) => number} */
function highProduct(aLow, aHigh, bLow, bHigh) {
    // A double is off by far less than 2^32 here, so rounding finds the exact high half.
    const over = ((aLow >>> 0) * (bLow >>> 0) - (Math.imul(aLow, bLow) >>> 0)) / 2 ** 32;
    return (((over + 0.5) | 0) + Math.imul(aLow, bHigh) + Math.imul(aHigh, bLow)) | 0;
}
