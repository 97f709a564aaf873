// The styles of all that control adds to the element.

export const controlStyles = new CSSStyleSheet();

controlStyles.replaceSync(`
:host { --signal: #ffab1a; --on-signal: #241700; }
:host([control-state="on"]) .stage::after {
    content: "";
    position: absolute;
    inset: 0;
    border: 3px solid var(--signal);
    pointer-events: none;
}
:host([control-state="on"]) .screen { touch-action: none; -webkit-touch-callout: none; }
:host([control-state="on"]) .screen .layers { cursor: default; }

.text-field {
    position: absolute;
    top: clamp(0px, var(--y, 50%) + 12px, 100% - 28px);
    left: clamp(0px, var(--x, 50%), 100% - 160px);
    display: none;
    pointer-events: none;
}
:host(:is([control-state="on"], [control-state="checking"], [control-state="paused"])) .text-field {
    display: block;
}
/* Smaller text makes a phone zoom in on the field. */
.text-field textarea { position: absolute; inset: 0; width: 1px; height: 24px; padding: 0; border: 0; opacity: 0; font-size: 16px; }
.text-field span:not(:empty) {
    padding: 2px 6px;
    border-radius: 5px;
    background: var(--signal);
    color: var(--on-signal);
    font-size: 16px;
    text-decoration: underline;
}

.control-bar {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 8px;
    padding: 3px 6px 3px 10px;
    border-top: 1px solid var(--line);
    background: var(--surface);
    white-space: nowrap;
}
:host([control-state="on"]) .control-bar {
    border-color: var(--signal);
    background: var(--signal);
    color: var(--on-signal);
}
.control-bar > p { display: flex; flex: 1 1 0; align-items: center; gap: 8px; min-width: 140px; margin: 0; }
.control-bar .icon { flex: none; }
.detail, .hint { overflow: hidden; text-overflow: ellipsis; }
.detail { white-space: normal; }
.detail::first-letter { text-transform: uppercase; }
.detail:empty, .detail:not(:empty) + .hint, :host(:focus-within) .hint { display: none; }
.keys, .tools { display: flex; gap: 2px; }
:host(:not([control-state="on"])) :is(.keys, .tools, .hint) { display: none; }

:is(.control-bar, .clipboard-box) button {
    display: flex;
    flex: none;
    align-items: center;
    justify-content: center;
    min-width: var(--press);
    height: var(--press);
    padding: 0 9px;
    border: 0;
    border-radius: 8px;
    background: none;
    color: inherit;
    font: inherit;
    cursor: pointer;
}
@media (hover) { :is(.control-bar, .clipboard-box) button:hover { background: #8883; } }
.control-bar button[aria-pressed="true"], :host([control-state="on"]) .control-bar .toggle {
    background: var(--on-signal);
    color: #fff;
}
.control-bar .toggle { padding: 0 14px; font-weight: 600; }
:host :is(.control-bar, .clipboard-box) button.primary {
    padding: 0 14px;
    background: var(--signal);
    color: var(--on-signal);
    font-weight: 600;
}

.token-form { display: flex; align-items: center; gap: 0 8px; }
.token-form p { order: -1; margin: 0; white-space: normal; }
.token-form input, .clipboard-box textarea {
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--surface);
    color: inherit;
    font: inherit;
}
.token-form input { width: 200px; height: var(--press); padding: 0 8px; }
[role="alert"] { color: var(--bad); }
[role="alert"].plain { color: var(--muted); }
[role="alert"]:empty { display: none; }
[role="alert"]::first-letter { text-transform: uppercase; }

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
.clipboard-box textarea { height: 130px; padding: 8px; resize: none; }
.clipboard-box p { margin: 0; }
.clipboard-box div { display: flex; justify-content: space-between; }

@media not (any-pointer: coarse) { .control-bar :is(.typing, .arrow) { display: none; } }
@media (pointer: coarse) {
    .hint { display: none; }
    .token-form input, .clipboard-box textarea { font-size: 16px; }
}
@media (width < 720px) {
    .control-bar { column-gap: 2px; }
    .keys, .token-form { flex: 100%; order: 1; min-width: 0; }
    .keys { justify-content: space-between; gap: 0; overflow-x: auto; }
    .control-bar:not(:has(.typing[aria-pressed="true"])) .keys { display: none; }
    .token-form { flex-wrap: wrap; padding-bottom: 6px; }
    .token-form input { flex: 1; width: 0; }
    .token-form p { flex: 100%; margin-bottom: 6px; }
}
`);
