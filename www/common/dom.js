// Builds and finds elements. Strings become text, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes = {}, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
}

/** @type {(tag: string, attributes: Record<string, string>, ...children: Node[]) => SVGElement} */
export function makeSvg(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
}

/**
 * @template {Element} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
    const element = document.getElementById(id);
    if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
    return element;
}

/**
 * The density of pixels changes with the page's zoom, and from one monitor to another.
 * @param {() => void} action
 * @param {AbortSignal} [signal] ends the following
 */
export function onDensityChange(action, signal) {
    const changed = () => {
        onDensityChange(action, signal);
        action();
    };
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener("change", changed, { once: true, signal });
}

/**
 * Writing the same text again would undo a selection, and have it read out again.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
    return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * Keeps the direction of outside text from changing that of the words around it.
 * @param {unknown} text
 */
export function isolate(text) {
    return `\u2068${text}\u2069`;
}

/** @param {string} base64 of an image file */
export async function imageOfBase64(base64) {
    return createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
}
