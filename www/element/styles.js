// The element's own styles. A constructed sheet passes any Content-Security-Policy of the page
// around it, and is there before the first paint. Light or dark follows that page's color-scheme.

export const styles = new CSSStyleSheet();

styles.replaceSync(`
:host {
    --surface: light-dark(#fff, #1a1d23);
    --line: light-dark(#dcdfe5, #30353f);
    --muted: light-dark(#5a6272, #9aa3b2);
    display: inline-flex;
    flex-direction: column;
    width: 100%;
    aspect-ratio: 16 / 9;
    overflow: hidden;
    vertical-align: top;
    background: light-dark(#e9ebef, #0c0e11);
    color: light-dark(#1a1e26, #e6e9ef);
    font: 13px/1.45 system-ui, sans-serif;
}
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }

.stage { position: relative; }
.screen, .notice { position: absolute; inset: 0; display: flex; overflow: auto; }
.screen { container-type: size; overflow: hidden; touch-action: pan-x pan-y; user-select: none; }
.layers {
    position: relative;
    flex: none;
    width: min(100cqw, 100cqh * var(--width) / var(--height));
    height: min(100cqh, 100cqw * var(--height) / var(--width));
    margin: auto;
    overflow: hidden;
    box-shadow: 0 0 0 1px light-dark(#0002, #fff1);
}
.empty .layers { display: none; }
canvas { position: absolute; top: 0; left: 0; width: 100%; height: 100%; }
.flash { image-rendering: pixelated; pointer-events: none; }
.zoomed { overflow: auto; scrollbar-width: thin; overflow-anchor: none; outline: none; }
.zoomed, :host([gestures]) .screen { touch-action: none; }
.scaled .layers {
    width: calc(1px * var(--width) * var(--scale) / var(--density));
    height: calc(1px * var(--height) * var(--scale) / var(--density));
}
.zoomed .layers { cursor: grab; }
.zoomed .layers:active { cursor: grabbing; }
.crisp .layers { image-rendering: pixelated; }

.notice { padding: 12px; background: light-dark(#e9ebefb8, #0c0e11b8); }
/* Most waits are over before anyone could read about them. */
:host([state="connecting"]) .notice, :host([state="loading"]) .notice {
    animation: appear 0.2s 0.5s backwards;
}
.card {
    width: min(100%, 380px);
    margin: auto;
    padding: 24px;
    border: 1px solid var(--line);
    border-radius: 14px;
    background: var(--surface);
    box-shadow: 0 12px 36px #0002;
    text-align: center;
    overflow-wrap: anywhere;
}
.words .icon { width: 30px; height: 30px; color: var(--muted); stroke-width: 1.25; }
.spinner { animation: spin 1s linear infinite; }
h2 { margin: 4px 0 0; font-size: 16px; font-weight: 600; }
.label { display: block; max-height: 4.35em; margin-top: 6px; overflow: hidden; }
.label::before { content: "“"; }
.label::after { content: "”"; }
.words p { margin: 6px 0 0; color: var(--muted); }
.words p::first-letter { text-transform: uppercase; }

@keyframes spin { to { rotate: 1turn; } }
@keyframes appear { from { opacity: 0; } }
@media (prefers-reduced-motion) { .spinner { animation: none; } }
`);
