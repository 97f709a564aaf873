// The styles of all that a recording adds to the element.

export const playerStyles = new CSSStyleSheet();

playerStyles.replaceSync(`
:host {
    --accent: light-dark(#0b6bdb, #62a8ff);
    --bad: light-dark(#c42b2b, #ff8078);
    --raised: light-dark(#eef0f4, #272c35);
    --press: 34px;
    --thumb: 14px;
}
@media (width < 640px) or (pointer: coarse) { :host { --press: 44px; --thumb: 18px; } }

.panes {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) auto / auto minmax(0, 1fr);
    min-height: 0;
    container-type: size;
}
.stage { grid-area: 1 / 2; }

.warning-line {
    display: flex;
    flex: none;
    gap: 10px;
    max-height: 40%;
    padding: 9px 14px;
    overflow: auto;
    background: #f7c752;
    color: #2b1d00;
    font-size: 14px;
    font-weight: 600;
}
.warning-line .icon { flex: none; }
.warning-line p { min-width: 0; margin: 0; overflow-wrap: anywhere; }

.player {
    order: 1;
    padding: 2px 10px 5px;
    border-top: 1px solid var(--line);
    background: var(--surface);
    font-variant-numeric: tabular-nums;
    container-type: inline-size;
}
.row { display: flex; align-items: center; white-space: nowrap; }
.player :is(button, select) {
    flex: none;
    min-width: var(--press);
    min-height: var(--press);
    border: 0;
    border-radius: 8px;
    background: var(--surface);
    color: inherit;
    font: inherit;
    cursor: pointer;
}
.player :focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
@media (hover) { .player :is(button, select):hover { background: var(--raised); } }
.row button { display: flex; align-items: center; justify-content: center; gap: 4px; padding: 0; }
.row select { padding: 0 4px; }
.row select + button { margin-left: 4px; }
.player .row [aria-pressed="true"] {
    background: color-mix(in srgb, var(--accent) 15%, transparent);
    color: var(--accent);
}
.times { display: flex; flex: 1; gap: 0 16px; min-width: 0; margin: 0 10px; overflow: hidden; }
.date, .count { color: var(--muted); }
.count { margin-right: 12px; }
@container (width < 720px) { .count { display: none; } }
@container (width < 600px) { .day { display: none; } }
@container (width < 520px) {
    .times { flex-direction: column; margin: 0 4px; font-size: 12px; line-height: 1.3; }
    .clock { display: flex; flex-wrap: wrap; gap: 0 0.3em; }
    .row select { appearance: none; text-align: center; }
    .row select + button { margin: 0; }
}
@container (width < 330px) { .row > * { --press: 36px; height: 44px; } .row .times { height: auto; } }

.track { position: relative; height: calc(var(--press) - 8px); }
@media (width < 640px) or (pointer: coarse) { .track { height: var(--press); } }
.rail {
    --played-to: calc(100% * var(--played) / var(--duration));
    --indexed-to: min(100%, 100% * var(--indexed, 0) / var(--duration));
    border-radius: 2px;
    background: linear-gradient(
        90deg,
        var(--accent) var(--played-to),
        light-dark(#b9bfca, #535b69) 0 var(--indexed-to),
        var(--line) 0
    );
}
.rail, .parts { position: absolute; inset: calc(50% - 2px) calc(var(--thumb) / 2); }
.parts i { position: absolute; }
.outage {
    top: -2px;
    min-width: 3px;
    height: 8px;
    border-radius: 2px;
    background: repeating-linear-gradient(
        -45deg,
        var(--bad) 0 3px,
        color-mix(in srgb, var(--bad) 30%, var(--surface)) 0 6px
    );
}
.tick {
    top: -4px;
    width: 2px;
    height: 12px;
    margin-left: -1px;
    border-radius: 1px;
    background: light-dark(#3d4554, #c9cfda);
    box-shadow: 0 0 0 1px var(--surface);
}
.tick.step { top: 7px; width: 1px; height: 4px; margin: 0; background: var(--muted); box-shadow: none; }
.tick.failure { top: -6px; z-index: 1; width: 4px; height: 16px; margin-left: -2px; background: var(--bad); }
.track input {
    position: absolute;
    z-index: 2;
    width: 100%;
    height: 100%;
    margin: 0;
    border-radius: 8px;
    background: none;
    appearance: none;
    cursor: pointer;
}
${["-webkit-slider-thumb", "-moz-range-thumb"].map(thumbRule).join("")}
.tip {
    position: absolute;
    bottom: calc(100% + 8px);
    z-index: 1;
    display: grid;
    width: max-content;
    max-width: min(100%, 420px);
    padding: 5px 10px;
    border-radius: 8px;
    background: #1a1e26f2;
    color: #fff;
    box-shadow: 0 0 0 1px #fff2, 0 4px 14px #0004;
    text-align: center;
    pointer-events: none;
}
.tip bdi { max-height: 4.35em; overflow: hidden; font-weight: 600; overflow-wrap: anywhere; }

.banner {
    position: absolute;
    inset: 0;
    display: flex;
    align-items: start;
    justify-content: center;
    padding: 14px;
    background: light-dark(#e9ebef73, #0c0e1173);
    pointer-events: none;
}
.banner.seeking { align-items: center; animation: appear 0.15s 0.1s backwards; }
.pill {
    display: flex;
    align-items: center;
    gap: 12px;
    max-width: min(100%, 520px);
    padding: 9px 16px;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--surface);
    box-shadow: 0 8px 28px #0003;
    overflow-wrap: anywhere;
}
.pill .icon { flex: none; color: var(--bad); }
.pill p { display: grid; margin: 0; }
.pill b { font-weight: 600; }
.pill span { max-height: 4.35em; overflow: hidden; color: var(--muted); }
.pill span::first-letter { text-transform: uppercase; }
.pill progress { width: 140px; accent-color: var(--accent); }
`);

/**
 * A browser drops a whole rule that names another's thumb.
 * @param {string} name
 */
function thumbRule(name) {
    return `.track input::${name} {
        width: var(--thumb);
        height: var(--thumb);
        border: 0;
        border-radius: 50%;
        background: var(--accent);
        box-shadow: 0 0 0 2px var(--surface);
        appearance: none;
    }`;
}
