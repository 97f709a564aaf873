// The programs under test.
//
//   command  gives the command line, from `{home, wayland}`
//   x11Only  it cannot be a Wayland client
//   keys     its own chords, where they are not the usual ones
//   lacks    the cases that it has no means for
//   limits   what it gets wrong though the display gives it the right events, by desktop. The cases expect it.
//     cuts-to-16-bits    of a typed character past U+FFFF
//     mirrors-sideways   a notch to the right goes left
//     never-answers      so it cannot show that it has read its keys
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { findBrowser } from "../support/index.js";

const probe = (name) => fileURLToPath(new URL(`probes/${name}`, import.meta.url));
const python = (name) => ["/usr/bin/python3", "-B", probe(name)];
const PAGE = pathToFileURL(probe("page.html"));
/** It leads to 127.0.0.1, but a page from there has no secure context. */
export const INSECURE_HOST = "lan.test";

const FIREFOX_SETTINGS = {
    "network.dns.localDomains": INSECURE_HOST,
    "browser.dom.window.dump.enabled": true,
    "network.dns.disabled": true,
    "browser.aboutwelcome.enabled": false,
    "browser.preonboarding.enabled": false,
    "browser.shell.checkDefaultBrowser": false,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": false,
    "termsofuse.bypassNotification": true,
    "security.sandbox.warn_unprivileged_namespaces": false,
    "dom.event.contextmenu.shift_suppresses_event": false,
};

export async function chromium({ home, wayland, page = PAGE }) {
    return [
        await findBrowser("chromium"),
        ...["--no-sandbox", "--test-type", "--no-first-run", "--disable-gpu", "--password-store=basic"],
        ...["--disable-background-networking", "--disable-component-update"],
        `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
        ...["--enable-logging=stderr", "--window-size=600,460", `--ozone-platform=${wayland ? "wayland" : "x11"}`],
        `--user-data-dir=${home}`,
        `--app=${page}`,
    ];
}

export async function firefox({ home, page = PAGE }) {
    const lines = Object.entries(FIREFOX_SETTINGS).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`);
    writeFileSync(join(home, "user.js"), lines.join(""));
    const offline = String(page).includes(INSECURE_HOST) ? [] : ["--offline"]; // Even so, it can look up no name.
    return [await findBrowser("firefox"), "--no-remote", ...offline, "--profile", home, page];
}

function xterm() {
    const noMenus = ["-xrm", "*omitTranslation: popup-menu"];
    return ["xterm", "-fn", "fixed", "-b", 0, "-geometry", "100x31", ...noMenus, "-e", ...python("terminal.py")];
}

export const PROGRAMS = [
    { name: "gtk3", title: "GTK 3", command: () => python("gtk3.py") },
    { name: "gtk4", title: "GTK 4", command: () => python("gtk4.py"), limits: { sway: ["mirrors-sideways"] } },
    { name: "qt", title: "Qt 5", command: () => python("qt.py") },
    { name: "tk", title: "Tk", command: () => python("tk.py"), x11Only: true, keys: { selectAll: "ctrl+slash" } },
    {
        name: "swing",
        title: "Swing",
        command: () => ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", probe("Swing.java")],
        x11Only: true,
        lacks: ["scroll-sideways"], // On X11 it takes those notches for two more buttons.
        limits: { all: ["cuts-to-16-bits"] },
    },
    { name: "chromium", title: "Chromium", command: chromium, limits: { sway: ["cuts-to-16-bits"] } },
    { name: "firefox", title: "Firefox", command: firefox },
    {
        name: "libreoffice",
        title: "LibreOffice",
        command: ({ wayland }) => ["env", `SAL_USE_VCLPLUGIN=${wayland ? "gtk3" : "gen"}`, ...python("libreoffice.py")],
        lacks: ["scroll", "scroll-sideways", "ctrl-scroll"], // Its API does not tell of the wheel.
        limits: { bare: ["never-answers"] },
    },
    {
        name: "xterm",
        title: "xterm",
        command: xterm,
        x11Only: true,
        keys: { paste: "shift+Insert" },
        // It keeps Shift with a click for itself, and has no drag and drop and nothing to replace.
        lacks: ["shift-click", "drag", "select-all", "select-all-ru", "paste-over"],
    },
];
