// What the benchmark of reactions does in each program. A step has its actions, and may name a
// window's `title` that must then be there. An `inert` one changes nothing, beside a blinking caret.
const key = (keys) => [{ do: "key", keys }];
const type = (text) => [{ do: "type", text }];
const inert = { actions: key("shift"), inert: true };

export const PAGE = `<!doctype html><title>Orders</title>
<p><input autofocus size=40 onkeydown="if (event.key == 'Enter') fill(+this.value)">
<table id=table></table>
<script>
function fill(count) {
    const row = (_, i) => '<tr><td>' + (count - i) + '<td>Order number ' + Math.sin(i);
    table.innerHTML = Array.from({ length: count }, row).join('');
}
</script>`;

/** A program is started from a terminal, or else `beside` the display, as a test would start it. */
export const TASKS = [
    {
        command: "mousepad",
        title: "Mousepad",
        steps: [
            { actions: type("Dear all,\nthe sum is 108") },
            inert,
            { actions: type(".") },
            inert,
            { actions: [...key("ctrl+f"), ...type("sum")] },
            { actions: key("Escape") },
            { actions: key("ctrl+r"), title: "Find and Replace" },
            { actions: key("Escape") },
            { actions: key("ctrl+shift+s"), title: "Save As" },
            { actions: key("Escape") },
        ],
    },
    {
        command: "localc --norestore --nologo",
        title: "LibreOffice Calc",
        beside: true,
        steps: [
            { actions: type("=SUMPRODUCT(ROW(B1:B200000))\n") },
            { actions: key("ctrl+1"), title: "Format Cells" },
            { actions: key("Escape") },
            { actions: key("ctrl+h"), title: "Find and Replace" },
            { actions: key("Escape") },
            { actions: type("abc") },
            inert,
        ],
    },
    {
        command: "gimp",
        title: "GNU Image Manipulation Program",
        steps: [
            { actions: key("ctrl+n"), title: "Create a New Image" },
            { actions: key("alt+o"), title: "Untitled" },
            { actions: key("ctrl+comma") },
            { actions: key("ctrl+shift+e"), title: "Export Image" },
            { actions: key("Escape") },
        ],
    },
    {
        command: "thunar /usr",
        title: "usr",
        beside: true,
        steps: [
            { actions: [...key("ctrl+l"), ...type("/usr/bin\n")], title: "bin" },
            { actions: key("ctrl+2") },
            { actions: key("alt+Return"), title: "Properties" },
            { actions: key("Escape") },
        ],
    },
    {
        command: "chromium --no-sandbox --no-first-run --password-store=basic page.html",
        title: "Orders",
        steps: [
            { actions: type("1000") },
            inert,
            { actions: key("Return") },
            inert,
            { actions: key("ctrl+h"), title: "History" },
            { actions: key("ctrl+w"), title: "Orders" },
            { actions: key("ctrl+p") },
            { actions: key("Escape") },
        ],
    },
];
