// The desktops under test.
//
//   start        takes `keep`, which stops what it is given at the end, and gives `{env, server}`.
//                `env` leads a program to the desktop.
//   wayland      its programs are Wayland clients
//   hasLayouts   setxkbmap sets the layout that tilecast types through
//   onlyLayout   characters that the layout lacks are refused
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONTROL_FLAGS, Session, startGnome, startSway, startTilecast, startXvfb, until } from "../support/index.js";
import { START_MS } from "./probe.js";

const SCREEN = { width: 800, height: 600 };
const X11_CLIENT = { GDK_BACKEND: "x11", QT_QPA_PLATFORM: "xcb", MOZ_ENABLE_WAYLAND: "0", WAYLAND_DISPLAY: undefined };
const WAYLAND_CLIENT = { GDK_BACKEND: "wayland", QT_QPA_PLATFORM: "wayland", MOZ_ENABLE_WAYLAND: "1", DISPLAY: undefined };

const x11Client = (display) => ({ ...X11_CLIENT, DISPLAY: display });
const waylandClient = ({ socket }) => ({ ...WAYLAND_CLIENT, WAYLAND_DISPLAY: socket });

const serve = (env) => startTilecast(["--engine=cpu", ...CONTROL_FLAGS], { env });

/** A session bus for one program, since the others would start services on it. Gives its `env`. */
async function privateBus(keep, session) {
    const socket = join(session.folder, "private-bus");
    await keep(session.launch("dbus-daemon", ["--session", "--nofork", `--address=unix:path=${socket}`]));
    await until(() => existsSync(socket));
    return { DBUS_SESSION_BUS_ADDRESS: `unix:path=${socket}` };
}

/** The root gets the property `ready` once the window manager takes windows. */
async function x11(keep, { command: [windowManager, ...args] = [], ready } = {}) {
    const xvfb = await keep(startXvfb(SCREEN));
    const session = new Session("none");
    const env = x11Client(xvfb.display);
    Object.assign(session.env, env, { NO_AT_BRIDGE: "1" });
    if (windowManager) {
        // xfwm4 keeps its settings in a service on the bus.
        const manager = await keep(session.launch(windowManager, args, { env: await privateBus(keep, session) }));
        const check = () => xvfb.client("xprop", "-root", ready);
        await until(async () => assert.match(await check(), /[=#]/, manager.stderr), { intervalMs: 200, timeoutMs: START_MS });
    }
    return { env, server: await keep(serve(env)) };
}

async function sway(keep, { xwayland }) {
    const session = await keep(startSway({ ...SCREEN, xwayland }));
    // Java's windows stay blank on sway without this.
    const env = xwayland ? { ...x11Client(session.env.DISPLAY), _JAVA_AWT_WM_NONREPARENTING: "1" } : waylandClient(session);
    return { env, server: await keep(serve(session.env)) };
}

async function mutter(keep) {
    const gnome = await keep(startGnome([`${SCREEN.width}x${SCREEN.height}`]));
    await gnome.startPortal();
    const server = await keep(serve(gnome.env));
    await gnome.click("allow");
    await until(() => server.json("/healthz"));
    return { env: waylandClient(gnome), server };
}

// Openbox announces itself early, and may overlook a window that comes while it is still starting.
const OPENBOX = { command: ["openbox", "--startup", "xprop -root -f STARTED 8s -set STARTED yes"], ready: "STARTED" };
const XFWM4 = { command: ["xfwm4", "--vblank=off"], ready: "_NET_SUPPORTING_WM_CHECK" };

export const DESKTOPS = [
    { name: "bare", title: "no window manager", start: (keep) => x11(keep), hasLayouts: true },
    { name: "openbox", title: "openbox", start: (keep) => x11(keep, OPENBOX), hasLayouts: true },
    { name: "xfwm4", title: "xfwm4", start: (keep) => x11(keep, XFWM4), hasLayouts: true },
    { name: "sway", title: "sway", start: (keep) => sway(keep, { xwayland: false }), wayland: true },
    { name: "xwayland", title: "Xwayland on sway", start: (keep) => sway(keep, { xwayland: true }) },
    { name: "mutter", title: "mutter", start: mutter, wayland: true, onlyLayout: true },
];
