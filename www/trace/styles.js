// The styles of the list, the details, the markers and the comparison.

export const traceStyles = new CSSStyleSheet();

traceStyles.replaceSync(`
:host {
    --good: light-dark(#13773b, #4fd180);
    --warn: light-dark(#935700, #f2b94b);
    --marker: #ff2d8c;
    --code: 12px/1.5 ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
    --row: 30px;
}
@media (width < 640px) or (pointer: coarse) { :host { --row: 44px; } }

:is(.marks, .details) { background: var(--surface); font-variant-numeric: tabular-nums; }
:is(.marks, .details, .comparison) button {
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    cursor: pointer;
}
:is(.marks, .details, .comparison) :focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
:is(.marks, .details) .icon { flex: none; width: 16px; height: 16px; }
:is(.marks, .details, .comparison) :is(p, pre, h3, ol) { margin: 0; }
.icon.passed { color: var(--good); stroke-width: 2; }
.icon.failed { color: var(--bad); stroke-width: 2; }
.bad { --tone: var(--bad); }
.warn { --tone: var(--warn); }

/* The list */
.marks {
    display: flex;
    flex-direction: column;
    grid-area: 1 / 1 / 3;
    width: clamp(280px, 29cqw, 460px);
    min-height: 0;
    border-right: 1px solid var(--line);
}
.tools { display: flex; gap: 6px; padding: 8px; border-bottom: 1px solid var(--line); }
.tools > * { display: flex; align-items: center; gap: 6px; height: var(--row); border-radius: 8px; }
.tools label { flex: 1; min-width: 0; padding-left: 9px; background: var(--raised); color: var(--muted); }
.tools label:focus-within { outline: 2px solid var(--accent); outline-offset: -2px; }
.marks .tools input {
    width: 100%;
    height: 100%;
    border: 0;
    outline: 0;
    background: none;
    color: CanvasText;
    font: inherit;
}
.marks .filter { padding: 0 10px; box-shadow: inset 0 0 0 1px var(--line); }
.filter b { color: var(--bad); }
.marks .filter[aria-pressed="true"] {
    background: color-mix(in srgb, var(--bad) 14%, transparent);
    box-shadow: inset 0 0 0 1px var(--bad);
}
.nothing:not(:empty) { padding: 24px; color: var(--muted); text-align: center; }
.tree { flex: 1; min-height: 0; overflow: hidden auto; overflow-anchor: none; scrollbar-width: thin; }
.marks .tree:not([aria-activedescendant=""]) { outline: 0; }
.sheet { position: relative; height: calc(var(--rows) * var(--row)); }
.entry {
    position: absolute;
    inset-inline: 0;
    display: flex;
    align-items: center;
    gap: 7px;
    height: var(--row);
    padding: 0 10px 0 12px;
    color: var(--tone, inherit);
    white-space: nowrap;
    cursor: pointer;
    user-select: none;
}
.entry > .icon:not(.passed) { color: var(--tone, var(--muted)); }
.entry[aria-level="2"] { padding-left: 42px; }
.entry.test { padding-left: 0; color: inherit; font-weight: 600; }
.entry:is(.window, .exit):not(.bad, .warn) { color: var(--muted); }
.entry.step .name { font: var(--code); }
.entry.failure, .entry.mark.bad { font-weight: 600; }
@media (hover) { .entry:hover { background: var(--raised); } }
.entry[aria-selected="true"] {
    background: color-mix(in srgb, var(--tone, var(--accent)) 13%, transparent);
    box-shadow: inset 3px 0 var(--tone, var(--accent));
}
.tree:focus-visible [aria-selected="true"] { outline: 2px solid var(--accent); outline-offset: -2px; }
.arrow {
    display: grid;
    flex: none;
    place-items: center;
    width: 28px;
    height: 100%;
    margin-right: -7px;
    color: var(--muted);
}
[aria-expanded="false"] .arrow .icon { rotate: -90deg; }
.name { display: flex; flex: 1; min-width: 0; }
.name bdi { min-width: 0; overflow: clip; text-overflow: ellipsis; }
.name .path { flex-shrink: 100000; color: var(--muted); font-weight: normal; }
.entry time { color: var(--muted); font-size: 11px; font-weight: normal; }

/* The details */
.details {
    display: grid;
    grid-area: 2 / 2;
    grid-template: "title nav" auto / minmax(0, 1fr) auto;
    gap: 0 12px;
    align-items: center;
    max-height: 52cqh;
    padding: 4px 6px 6px 14px;
    border-top: 1px solid var(--line);
}
.has-steps .details {
    grid-template: "title title" auto "body body" minmax(0, 1fr) "facts nav" auto / minmax(0, 1fr) auto;
}
.details h3 {
    display: flex;
    grid-area: title;
    align-items: center;
    gap: 8px;
    min-height: 32px;
    font-size: 14px;
    font-weight: 600;
}
.details h3 bdi { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.details.whole h3 bdi {
    max-height: 6em;
    margin: 4px 0;
    overflow: auto;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
}
.details.step h3 { font: var(--code); font-size: 13px; font-weight: 600; }
.symbol { display: flex; color: var(--tone, var(--muted)); }
.details nav { display: flex; grid-area: nav; justify-content: end; gap: 2px; }
.details nav > button { display: grid; place-items: center; width: var(--row); height: var(--row); border-radius: 8px; }
@media (hover) { .details nav > button:hover { background: var(--raised); } }
.switch {
    display: flex;
    height: var(--row);
    margin-right: 6px;
    padding: 2px;
    border-radius: 9px;
    background: var(--raised);
}
.switch:empty { display: none; }
.details .switch button { padding: 0 12px; border-radius: 7px; color: var(--muted); }
.details .switch [aria-pressed="true"] {
    background: light-dark(#fff, #434a57);
    color: inherit;
    box-shadow: 0 1px 2px #0003;
}
.body {
    display: grid;
    grid-area: body;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    align-self: stretch;
    margin: 0 8px 6px 0;
    overflow: auto;
    scrollbar-width: thin;
}
.body:empty, .panes:not(.has-steps) .facts { display: none; }
.body :is(pre, ol) { font: var(--code); white-space: pre-wrap; overflow-wrap: anywhere; }
.facts, .body summary, .undone { color: var(--muted); }
.facts { grid-area: facts; height: 1lh; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.facts:has(.link) { display: flex; align-items: baseline; gap: 6px; }
.details .link { overflow: hidden; color: var(--accent); font: var(--code); text-overflow: ellipsis; }
.body summary { cursor: pointer; }
.cause {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 9px 12px;
    border-radius: 8px;
    background: color-mix(in srgb, var(--tone) 8%, transparent);
}
.body .message { max-height: 7.5em; overflow: auto; font-size: 13px; scrollbar-width: thin; }
.message b, .stopped { color: var(--tone); font-weight: 600; }
.source, .output {
    padding: 6px 10px;
    border-radius: 6px;
    background: light-dark(#fff, #0f1115);
    box-shadow: 0 0 0 1px var(--line);
}
.source { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 14px; }
.source bdi { color: var(--muted); font: var(--code); overflow-wrap: anywhere; }
.output { display: flex; flex-direction: column-reverse; max-height: 84px; overflow: auto; scrollbar-width: thin; }
.details.exit .output { max-height: 30cqh; }

/* The markers */
.markers, .markers > * { position: absolute; pointer-events: none; }
.markers { inset: 0; }
.markers i { top: calc(100% * var(--at-y) / var(--height)); left: calc(100% * var(--at-x) / var(--width)); }
.found {
    width: calc(100% * var(--at-width) / var(--width));
    height: calc(100% * var(--at-height) / var(--height));
    outline: 2px solid var(--marker);
    box-shadow: 0 0 0 3px #fffc;
}
.point, .press { border-radius: 50%; translate: -50% -50%; }
.point {
    width: 26px;
    height: 26px;
    border: 3px solid var(--marker);
    box-shadow: 0 0 0 1.5px #fff, inset 0 0 0 1.5px #fff, 0 1px 6px #0008;
}
.point[data-order]::after {
    content: attr(data-order);
    position: absolute;
    bottom: 14px;
    left: 14px;
    padding: 0 5px;
    border-radius: 8px;
    background: var(--marker);
    color: #fff;
    font: 600 11px/16px system-ui, sans-serif;
}
.press { width: 12px; height: 12px; background: var(--marker); box-shadow: 0 0 0 1.5px #fff; }
.markers svg { width: calc(100% * 1000 / var(--width)); height: calc(100% * 1000 / var(--height)); overflow: visible; }
.markers polyline {
    fill: none;
    stroke: #fff;
    stroke-width: 6;
    stroke-linejoin: round;
    vector-effect: non-scaling-stroke;
}
.markers polyline + polyline { stroke: var(--marker); stroke-width: 3; }

/* The comparison */
.comparison {
    position: absolute;
    inset: 0;
    display: flex;
    gap: 12px;
    padding: 8px 12px 12px;
    background: light-dark(#e9ebef, #0c0e11);
}
.comparison canvas { position: static; }
.legend {
    position: absolute;
    inset: auto 0 calc(100% + 2px);
    display: flex;
    justify-content: space-between;
    gap: 8px;
    font-weight: 600;
}
.room { display: flex; flex: 1; margin-top: calc(1lh + 2px); container-type: size; }
.frame {
    position: relative;
    width: min(100cqw, 100cqh * var(--shape));
    margin: auto;
    aspect-ratio: var(--shape);
    box-shadow: 0 0 0 1px var(--line);
}
.frame > :is(canvas, input) { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; }
.frame .expected { background: light-dark(#e9ebef, #0c0e11); clip-path: inset(0 calc(100% - var(--split)) 0 0); }
.frame input { opacity: 0; cursor: ew-resize; appearance: none; touch-action: pan-y; }
.frame input::-webkit-slider-thumb { width: 1px; height: 1px; appearance: none; }
.frame input::-moz-range-thumb { width: 1px; border: 0; }
.divider { position: absolute; inset: 0 auto 0 var(--split); width: 2px; margin-left: -1px; background: var(--accent); }
.divider::after {
    content: "‹ ›";
    position: absolute;
    top: calc(50% - 14px);
    left: -13px;
    width: 28px;
    border-radius: 50%;
    background: var(--accent);
    color: var(--surface);
    font: bold 15px/28px system-ui, sans-serif;
    text-align: center;
}
.frame:has(:focus-visible) .divider::after { outline: 2px solid var(--accent); outline-offset: 2px; }
.difference:not([hidden]) ~ .divider { display: none; }
.close-ups { display: flex; flex-direction: column; justify-content: center; gap: 6px; width: min(26%, 32cqh); }
.comparison .close-ups button {
    display: flex;
    flex: 0 1 auto;
    flex-direction: column-reverse;
    gap: 2px;
    min-width: 0;
    min-height: 0;
    color: var(--muted);
    text-align: left;
}
.close-ups canvas { height: auto; min-height: 0; object-fit: contain; object-position: left top; }

@container (width < 720px) {
    .marks { grid-area: 2 / 2; width: auto; height: 62cqh; border-top: 1px solid var(--line); border-right: 0; }
    .has-steps .marks:not([hidden]) ~ .details { display: none; }
    .marks:not([hidden]) ~ .details { grid-area: 3 / 2; }
    .panes:not(.has-steps) .marks { height: 46cqh; }
    .details { max-height: 64cqh; padding-left: 10px; }
    .has-steps .details { grid-template: "title" auto "body" minmax(0, 1fr) "facts" auto "nav" auto / minmax(0, 1fr); }
    .has-steps .details.whole:has(.switch:empty) {
        grid-template: "title title" auto "body body" minmax(0, 1fr) "facts nav" auto / minmax(0, 1fr) auto;
    }
    .details h3 { font-size: 13px; }
    .body { margin-right: 4px; }
    .details .facts { margin-bottom: 4px; }
    .switch, .details .switch button { flex: 1; }
    .body .message { font-size: 12px; }
    .output { max-height: 66px; }
    .marks .tools input { font-size: 16px; }
    .comparison { gap: 8px; padding: 4px 8px 8px; font-size: 11px; }
}
`);
