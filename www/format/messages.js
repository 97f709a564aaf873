// Cuts a stream into messages and reads their heads. No pixel is decoded here.

import { CorruptStream, Fields } from "./fields.js";

const SIGNATURE = 0x89;
const KEY = 0x4b;
const UPDATE = 0x55;
const HEARTBEAT = 0x48;
const STATS = 0x53;
const MARK = 0x4d;
const DRAFT = 0x44;
const TALLY = 0x54;
const RECORDING = 0x52;
const LOSS = 0x4c;
const STEP = 0x41;
const STEP_PICTURE = 0x50;
const EVENT = 0x45;
const OUTAGE = 0x4f;

const KINDS = new Map([
    [SIGNATURE, "signature"],
    [KEY, "key"],
    [UPDATE, "update"],
    [HEARTBEAT, "heartbeat"],
    [STATS, "stats"],
    [MARK, "mark"],
    [DRAFT, "draft"],
    [TALLY, "tally"],
    [RECORDING, "recording"],
    [LOSS, "loss"],
    [STEP, "step"],
    [STEP_PICTURE, "step picture"],
    [EVENT, "event"],
    [OUTAGE, "outage"],
]);

/** A type, a length and a time. */
export const MAX_HEAD_BYTES = 17;

const VERSION = 1;
const MAX_PAYLOAD_BYTES = 2 ** 30;
const MAX_MARK_BYTES = 1000;
/** More would tell a reader nothing new, and a live stream must not grow without end. */
const MAX_LOSSES = 8;
const MAX_SIDE = 32767;
const MAX_PIXELS = 2 ** 27;

/**
 * @typedef {{kind: "key", timeUs: number, width: number, height: number} & PictureData} Key
 * @typedef {{kind: "update", timeUs: number} & PictureData} Update
 * @typedef {{body: Uint8Array, draft?: Uint8Array<ArrayBuffer>}} PictureData with the payload of its draft
 * @typedef {"online" | "offline" | "ended"} SourceState
 * @typedef {typeof CONDITIONS[number]} SourceCondition
 * @typedef {{kind: "heartbeat", timeUs: number, state: SourceState, condition: SourceCondition,
 *     reason: string}} Heartbeat `condition` says more closely why a source is offline
 * @typedef {{kind: "stats", json: string}} Stats
 * @typedef {{kind: "mark", timeUs: number, text: string}} Mark
 * @typedef {{kind: "tally", bytes: number, link: number, number: number}} Tally
 * @typedef {{kind: "step" | "event", timeUs: number, text: string}} Note its text is JSON
 * @typedef {{kind: "step picture", number: number}} StepPicture
 * @typedef {{kind: "outage", timeUs: number}} OutageStart
 * @typedef {Key | Update | Heartbeat | Stats | Mark | Tally | Note | StepPicture | OutageStart} Message
 *
 * @typedef {object} Head
 * @property {string | null} kind null for an unknown type
 * @property {number} size of the whole message; Infinity if its length cannot be read
 * @property {number | null} timeUs of a picture or a heartbeat
 */

/** By a heartbeat's state byte. */
const CONDITIONS = /** @type {const} */ ([
    "online",
    "offline",
    "ended",
    "hidden",
    "closed",
    "missing",
    "busy",
    "stopping",
    "asking",
    "declined",
]);
const utf8 = new TextDecoder();

export class MessageReader {
    #buffer = new Uint8Array(0);
    #start = 0;
    #end = 0;
    /** @type {Uint8Array<ArrayBuffer> | undefined} one that waits for its picture */
    #draft;

    /** Where in the stream the next message starts. */
    offset;
    /** @type {"unknown" | "awaited" | "seen"} the end of the present recording; a live stream has none */
    end = "unknown";
    /** How many signatures have passed. */
    recordings = 0;
    /** Whether a recording whose end was awaited had another joined to it. */
    joinsCut = false;
    /** @type {Set<string>} what the stream says that it lacks */
    losses = new Set();

    /** @param {number} offset where the first bytes to come lie: 0, or the start of a message */
    constructor(offset = 0) {
        this.offset = offset;
    }

    /** Once `next` has given null: whether a message has begun and not ended. */
    get midMessage() {
        return this.#end > this.#start;
    }

    /** At the end of input: whether the stream was cut, within a message or between two. */
    get cut() {
        return this.midMessage || this.end === "awaited";
    }

    /**
     * Copies the bytes, perhaps over the bodies of messages already given.
     * @param {Uint8Array} bytes
     */
    push(bytes) {
        if (this.#end + bytes.length > this.#buffer.length) {
            const unread = this.#buffer.subarray(this.#start, this.#end);
            const roomy = 2 * unread.length + bytes.length;
            if (roomy > this.#buffer.length) this.#buffer = new Uint8Array(roomy);
            this.#buffer.set(unread);
            this.#start = 0;
            this.#end = unread.length;
        }
        this.#buffer.set(bytes, this.#end);
        this.#end += bytes.length;
    }

    /** @returns {Message | null} null when more bytes are needed */
    next() {
        while (this.#start < this.#end) {
            const type = this.#buffer[this.#start];
            if (this.offset === 0 && type !== SIGNATURE) {
                throw new CorruptStream("it does not start with the tilecast signature");
            }
            const payload = this.#takePayload(type);
            if (!payload) break;
            const message = parse(type, new Fields(payload));
            if (type === DRAFT) this.#hold(payload);
            if (message?.kind === "key" || message?.kind === "update") message.draft = this.#draft;
            if (type === KEY || type === UPDATE || type === SIGNATURE) this.#draft = undefined;
            if (type === LOSS) this.#noteLoss(payload);
            this.#followEnd(type, message);
            if (message) return message;
        }
        return null;
    }

    /** @param {Uint8Array} payload */
    #noteLoss(payload) {
        if (this.losses.size < MAX_LOSSES) this.losses.add(utf8.decode(payload.subarray(0, MAX_MARK_BYTES)));
    }

    /** @type {(type: number, message: Message | null) => void} */
    #followEnd(type, message) {
        if (type === SIGNATURE) {
            this.recordings++;
            this.joinsCut ||= this.end === "awaited";
            this.end = "unknown";
        } else if (type === RECORDING) {
            this.end = "awaited";
        } else if (message?.kind === "heartbeat") {
            if (message.condition === "ended" || message.condition === "stopping") this.end = "seen";
        } else if ((type === KEY || type === UPDATE) && this.end === "seen") {
            this.end = "unknown";
        }
    }

    /** @param {Uint8Array} payload */
    #hold(payload) {
        if (this.#draft) throw new CorruptStream("two drafts come before one picture");
        if (payload.length === 0) throw new CorruptStream("a draft is too short for its fields");
        this.#draft = payload.slice();
    }

    /** @param {number} type */
    #takePayload(type) {
        const unread = this.#buffer.subarray(this.#start + 1, this.#end);
        const fields = new Fields(unread);
        const length = fields.varintIfWhole();
        if (length === null) return null;
        if (length > MAX_PAYLOAD_BYTES) throw new CorruptStream("a message is longer than 1 GiB");
        if (type === SIGNATURE && (length !== 4 || fields.offset > 1)) {
            throw new CorruptStream("the signature has the wrong length");
        }
        if (fields.offset + length > unread.length) return null;

        const payload = fields.bytes(length);
        this.#start += 1 + fields.offset;
        this.offset += 1 + fields.offset;
        return payload;
    }
}

/**
 * @param {number} type
 * @param {Fields} fields
 * @returns {Message | null} null for a message that says nothing to the caller
 */
function parse(type, fields) {
    switch (type) {
        case SIGNATURE:
            checkSignature(fields.rest());
            return null;
        case KEY:
            return parseKey(fields);
        case UPDATE:
            return { kind: "update", timeUs: fields.varint(), body: fields.rest() };
        case HEARTBEAT:
            return parseHeartbeat(fields);
        case STATS:
            return { kind: "stats", json: utf8.decode(fields.rest()) };
        default:
            try {
                return parseOptional(type, fields);
            } catch {
                return null; // Decoders that do not know its type skip it too.
            }
    }
}

/**
 * @param {number} type
 * @param {Fields} fields
 * @returns {Message | null}
 */
function parseOptional(type, fields) {
    switch (type) {
        case MARK:
            return parseMark(fields);
        case TALLY:
            return { kind: "tally", bytes: fields.varint(), link: fields.varint(), number: fields.varint() };
        case STEP:
        case EVENT:
            return { kind: type === STEP ? "step" : "event", timeUs: fields.varint(), text: utf8.decode(fields.rest()) };
        case STEP_PICTURE:
            return { kind: "step picture", number: fields.varint() };
        case OUTAGE:
            return { kind: "outage", timeUs: fields.varint() };
        default:
            return null;
    }
}

/** @param {Uint8Array} payload */
function checkSignature([t, c, s, version]) {
    if (String.fromCharCode(t, c, s) !== "TCS") {
        throw new CorruptStream("the signature has the wrong letters");
    }
    if (version !== VERSION) {
        throw new CorruptStream(`its version is ${version}, and only ${VERSION} is known`);
    }
}

/**
 * @param {Fields} fields
 * @returns {Key}
 */
function parseKey(fields) {
    const timeUs = fields.varint();
    const width = fields.varint();
    const height = fields.varint();
    const pixels = width * height;
    if (pixels < 1 || pixels > MAX_PIXELS || Math.max(width, height) > MAX_SIDE) {
        throw new CorruptStream(`a picture cannot be ${width}x${height}`);
    }
    return { kind: "key", timeUs, width, height, body: fields.rest() };
}

/**
 * @param {Fields} fields
 * @returns {Mark | null}
 */
function parseMark(fields) {
    const timeUs = fields.varint();
    const text = fields.rest();
    return text.length > MAX_MARK_BYTES ? null : { kind: "mark", timeUs, text: utf8.decode(text) };
}

/**
 * @param {Fields} fields
 * @returns {Heartbeat}
 */
function parseHeartbeat(fields) {
    const timeUs = fields.varint();
    const condition = CONDITIONS[fields.bytes(1)[0]] ?? "offline";
    const state = condition === "online" || condition === "ended" ? condition : "offline";
    return { kind: "heartbeat", timeUs, state, condition, reason: utf8.decode(fields.rest()) };
}

/**
 * Reads the start of a message whose rest may be missing, or which may be none.
 * @param {Uint8Array} bytes
 * @returns {Head}
 */
export function readHead(bytes) {
    const kind = KINDS.get(bytes[0]) ?? null;
    /** @type {Head} */
    const head = { kind, size: Infinity, timeUs: null };
    try {
        const fields = new Fields(bytes.subarray(1));
        const length = fields.varint();
        head.size = 1 + fields.offset + length;
        if (kind === "key" || kind === "update" || kind === "heartbeat") {
            head.timeUs = new Fields(fields.rest().subarray(0, length)).varint();
        }
    } catch {
        // It holds what could be read.
    }
    return head;
}
