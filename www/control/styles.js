// The styles of all that control adds to the element, and of its bar, which has a shadow root of its own.

const SHARED = `
:host { --signal: #ffab1a; --on-signal: #241700; }
:is(.control-bar, .clipboard-box) button {
    display: flex;
    flex: none;
    align-items: center;
    justify-content: center;
    min-width: var(--press);
    height: var(--press);
    padding: 0 7px;
    border: 0;
    border-radius: 8px;
    background: none;
    color: inherit;
    font: inherit;
    cursor: pointer;
}
@media (hover) { :is(.control-bar, .clipboard-box) button:hover { background: #8883; } }
:host :is(.control-bar, .clipboard-box) button.primary {
    padding: 0 12px;
    background: var(--signal);
    color: var(--on-signal);
    font-weight: 600;
}
.token-form input, .clipboard-box textarea {
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--surface);
    color: inherit;
    font: inherit;
}
[role="alert"] { color: var(--bad); }
[role="alert"].plain { color: var(--muted); }
[role="alert"]:empty { display: none; }
[role="alert"]::first-letter { text-transform: uppercase; }
/* Smaller text makes a phone zoom in on the field. */
@media (pointer: coarse) { .token-form input, .clipboard-box textarea { font-size: 16px; } }
`;

export const controlStyles = new CSSStyleSheet();

controlStyles.replaceSync(`${SHARED}
:host([control-state="on"]) .screen { touch-action: none; -webkit-touch-callout: none; }
:host([control-state="on"]) .screen .layers { cursor: default; }

[part="control-bar"] { padding: 2px 6px; border-top: 1px solid var(--line); background: var(--surface); }
[part="control-bar"][data-state="on"] { border-color: var(--signal); box-shadow: inset 0 1px var(--signal); }
@media (pointer: fine) { :host(:not(:focus-within)) [part="control-bar"] { --hint: block; } }

.text-field {
    position: absolute;
    top: clamp(0px, var(--y, 50%) + 12px, 100% - 28px);
    left: clamp(0px, var(--x, 50%), 100% - 160px);
    pointer-events: none;
}
:host(:is([control-state="off"], [control-state="asking"], [control-state="stopped"], [control-state="refused"])) .text-field {
    display: none;
}
.text-field textarea { position: absolute; inset: 0; width: 1px; height: 24px; padding: 0; border: 0; opacity: 0; font-size: 16px; }
.text-field span:not(:empty) {
    padding: 2px 6px;
    border-radius: 5px;
    background: var(--signal);
    color: var(--on-signal);
    font-size: 16px;
    text-decoration: underline;
}

.clipboard-box {
    position: absolute;
    right: 10px;
    bottom: 10px;
    display: flex;
    flex-direction: column;
    gap: 8px;
    width: min(380px, 100% - 20px);
    max-height: calc(100% - 20px);
    padding: 10px;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--surface);
    box-shadow: 0 12px 36px #0004;
}
:host([control-bar]) .clipboard-box { top: 6px; bottom: auto; }
.clipboard-box textarea { height: 130px; padding: 8px; resize: none; }
.clipboard-box img { max-width: 100%; max-height: 130px; object-fit: contain; }
.clipboard-box p { margin: 0; }
.clipboard-box div { display: flex; justify-content: space-between; }
`);

export const barStyles = new CSSStyleSheet();

barStyles.replaceSync(`${SHARED}
:host {
    --press: 32px;
    --surface: light-dark(#fff, #1a1d23);
    --line: light-dark(#dcdfe5, #30353f);
    --muted: light-dark(#5a6272, #9aa3b2);
    --bad: light-dark(#c42b2b, #ff8078);
    display: block;
    min-width: 0;
}
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }
:focus-visible { outline: 2px solid var(--signal); outline-offset: -1px; }
p { margin: 0; }

.control-bar { position: relative; display: flex; align-items: center; gap: 6px; white-space: nowrap; }
.status { display: flex; flex: 1 1 auto; align-items: center; gap: 10px; min-width: 0; }
.pill {
    display: flex;
    align-items: center;
    gap: 3px;
    min-width: 0;
    padding: 2px 10px 2px 6px;
    border-radius: 99px;
    background: #8882;
    font-size: 12px;
}
.pill .icon { flex: none; width: 16px; height: 16px; }
.pill b, .hint { overflow: hidden; font-weight: 600; text-overflow: ellipsis; }
:host([data-state="on"]) .pill { background: var(--signal); color: var(--on-signal); }
:host([data-state="on"]) .pill.idle { background: color-mix(in srgb, var(--signal) 25%, transparent); color: inherit; }
:host([data-state="asking"]) .status { position: absolute; clip-path: inset(50%); }
.hint { display: var(--hint, none); color: var(--muted); font-weight: normal; }

/* A message floats, since a taller bar would change the size of the picture. */
.detail, .token-form p {
    position: absolute;
    right: 0;
    bottom: calc(100% + 10px);
    z-index: 1;
    width: max-content;
    max-width: min(420px, max(100%, 60vw));
    padding: 6px 12px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--surface);
    box-shadow: 0 4px 16px #0003;
    white-space: normal;
}
:host(:not([part])) :is(.detail, .token-form p) { top: calc(100% + 10px); bottom: auto; }
.detail::first-letter { text-transform: uppercase; }
.detail:empty { display: none; }

.keys, .tools { display: flex; }
.keys { overflow-x: auto; scrollbar-width: none; }
:host(:not([data-state="on"])) :is(.keys, .tools, .hint) { display: none; }
.control-bar button[aria-pressed="true"] { background: var(--signal); color: var(--on-signal); }
.control-bar .toggle { padding: 0 12px; box-shadow: inset 0 0 0 1px var(--line); font-weight: 600; }

.token-form { display: flex; flex: 1; justify-content: end; gap: 6px; min-width: 0; }
.token-form input { width: 200px; min-width: 0; height: var(--press); padding: 0 8px; }

@media (pointer: coarse) { :host { --press: 40px; } }
@media not (any-pointer: coarse) { .control-bar .arrow { display: none; } }
@media (width >= 1000px) and (not (any-pointer: coarse)) { .control-bar .typing { display: none; } }
/* The keys take the place of the rest while they show. */
@media (width < 1000px), (width < 1200px) and (any-pointer: coarse) {
    :host(:not([data-typing])) .keys, :host([data-typing]) :is(.status, .toggle, .tools > :not(.typing)) { display: none; }
    :host([data-typing]) .control-bar { gap: 0; }
    .keys { flex: 1; justify-content: space-between; }
    .control-bar .keys button { min-width: 30px; padding: 0 5px; }
}
@media (width < 640px) {
    .control-bar { gap: 2px; }
    .token-form { margin-right: 4px; }
    :host([data-state="on"]:not([part])) .status .pill { position: absolute; clip-path: inset(50%); }
}
`);
