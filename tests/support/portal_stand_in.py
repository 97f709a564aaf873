"""A desktop portal for tests, written from the portal's specification, in front of a real mutter.

It prints "ready", and "dialog" where a real one would show one. It reads the user's clicks:
"allow", "refuse", "stop", "lock", "unlock" and "scale N". It is GNOME's screen saver too. With
--view-only it has no RemoteDesktop. With --stalls it is slow to release a key, and with
--stalls-mutter PID that is.
"""

import json
import os
import signal
import socket
import sys
import time
import uuid
from pathlib import Path

import dbus
import dbus.lowlevel
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

PATH = "/org/freedesktop/portal/desktop"
CAST, REMOTE, CLIPBOARD = (
    f"org.freedesktop.portal.{name}" for name in ("ScreenCast", "RemoteDesktop", "Clipboard")
)
MUTTER_CAST, MUTTER_REMOTE = "org.gnome.Mutter.ScreenCast", "org.gnome.Mutter.RemoteDesktop"
SAVER, SAVER_PATH = "org.gnome.ScreenSaver", "/org/gnome/ScreenSaver"
LOCK_ANIMATION_MS = 1500
STALL_S = 1
FOLDER = Path(os.environ["XDG_RUNTIME_DIR"])
TOKENS = FOLDER / "granted.json"

DBusGMainLoop(set_as_default=True)
bus = dbus.SessionBus()
sessions = {}
dialogs = []
clicks = sys.stdin.buffer.raw


def emit(to, path, interface, name, signature, *arguments):
    message = dbus.lowlevel.SignalMessage(path, interface, name)
    if to:
        message.set_destination(to)
    message.append(*arguments, signature=signature)
    bus.send_message(message)


def handle_of(kind, sender, token):
    return f"{PATH}/{kind}/{sender[1:].replace('.', '_')}/{token}"


def respond(sender, options, code=0, **results):
    path = handle_of("request", sender, options["handle_token"])
    response = ("org.freedesktop.portal.Request", "Response", "ua{sv}", code, results)
    GLib.idle_add(emit, sender, path, *response)
    return path


def mutter(name, path=None, kind=""):
    target = bus.get_object(name, path or "/" + name.replace(".", "/"))
    return dbus.Interface(target, name + kind)


def tokens():
    return json.loads(TOKENS.read_text()) if TOKENS.exists() else []


class Saver:
    """As in gnome-shell, sessions end at once, and the saver is active after an animation."""

    def __init__(self):
        self.since, self.is_active = None, False

    def lock(self):
        self.since = time.monotonic()
        stop_all()
        GLib.timeout_add(LOCK_ANIMATION_MS, self.announce)

    def unlock(self):
        self.since = None
        self.announce()

    def announce(self):
        if self.is_active != bool(self.since):
            self.is_active = not self.is_active
            emit(None, SAVER_PATH, SAVER, "ActiveChanged", "b", self.is_active)

    def answer(self, name):
        if name == "GetActive":
            return "b", self.is_active
        return "u", int(time.monotonic() - self.since) if self.since else 0


saver = Saver()


def stop_all():
    for session in sessions.values():
        session.stop()


def set_scale(scale):
    config = mutter("org.gnome.Mutter.DisplayConfig")
    serial, [((connector, *_), [(mode, *_), *_], _)], *_ = config.GetCurrentState()
    layout = [(0, 0, scale, 0, True, [(connector, mode, {})])]
    config.ApplyMonitorsConfig(serial, 1, layout, {})


class Session:
    def __init__(self, sender, options, controls):
        self.sender, self.controls = sender, controls
        self.path = handle_of("session", sender, options["session_handle_token"])
        self.options, self.streams = {}, {}
        self.sizes = []
        self.has_clipboard = False
        self.main = None
        sessions[self.path] = self
        bus.watch_name_owner(sender, lambda owner: owner or self.stop())

    def stop(self):
        main, self.main = self.main, None
        if main:
            main.Stop(ignore_reply=True)

    def start(self, options):
        if saver.since:
            respond(self.sender, options, 2)
            return
        properties = {}
        if self.controls:
            path = mutter(MUTTER_REMOTE).CreateSession()
            self.main = mutter(MUTTER_REMOTE, path, ".Session")
            properties["remote-desktop-session-id"] = self.main.Get(
                f"{MUTTER_REMOTE}.Session", "SessionId", dbus_interface=dbus.PROPERTIES_IFACE
            )
        cast = mutter(MUTTER_CAST, mutter(MUTTER_CAST).CreateSession(properties), ".Session")
        self.main = self.main or cast
        closed = (self.sender, self.path, "org.freedesktop.portal.Session", "Closed", "a{sv}", {})
        self.main.connect_to_signal("Closed", lambda: emit(*closed))
        monitors = mutter("org.gnome.Mutter.DisplayConfig").GetCurrentState()[1]
        for (connector, *_), *_ in monitors:
            mode = dbus.UInt32(self.options["cursor_mode"] >> 1)
            path = cast.RecordMonitor(connector, {"cursor-mode": mode})
            mutter(MUTTER_CAST, path, ".Stream").connect_to_signal(
                "PipeWireStreamAdded",
                lambda node, path=path: self.add_stream(node, path, len(monitors), options),
            )
        if self.has_clipboard:
            self.pass_on("SelectionOwnerChanged", "oa{sv}")
            self.pass_on("SelectionTransfer", "osu")
            self.main.EnableClipboard({})
        self.main.Start()

    def pass_on(self, name, signature):
        def send(first, *rest):
            if isinstance(first, dict):
                first = {key.replace("-", "_"): value for key, value in first.items()}
            emit(self.sender, PATH, CLIPBOARD, name, signature, self.path, first, *rest)

        self.main.connect_to_signal(name, send)

    def add_stream(self, node, path, count, options):
        self.streams[node] = path
        if len(self.streams) < count:
            return
        streams = dbus.Array(signature="(ua{sv})")
        for each, own in self.streams.items():
            facts = bus.get_object(MUTTER_CAST, own).Get(
                f"{MUTTER_CAST}.Stream", "Parameters", dbus_interface=dbus.PROPERTIES_IFACE
            )
            streams.append((each, {key: facts[key] for key in ("position", "size")}))
            self.sizes.append(facts["size"])
        results = {"streams": streams}
        if self.controls:
            results.update(devices=dbus.UInt32(3), clipboard_enabled=self.has_clipboard)
        if self.options.get("persist_mode") == 2:
            results["restore_token"] = str(uuid.uuid4())
            TOKENS.write_text(json.dumps([*tokens(), results["restore_token"]]))
        respond(self.sender, options, **results)


def invalid(words):
    return dbus.DBusException(words, name="org.freedesktop.portal.Error.InvalidArgument")


def create_session(interface, sender, options):
    session = Session(sender, options, interface == REMOTE)
    return "o", respond(sender, options, session_handle=session.path)


def select(interface, sender, session, options):
    if session.controls and interface == CAST and "persist_mode" in options:
        raise invalid("Remote desktop sessions cannot persist")
    if "restore_token" in options and len(options["restore_token"]) != 36:
        raise invalid("Restore token is not a valid UUID string")
    session.options.update(options)
    return "o", respond(sender, options)


def start(_interface, sender, session, _parent, options):
    token = session.options.get("restore_token")
    if token in tokens():
        TOKENS.write_text(json.dumps([each for each in tokens() if each != token]))
        GLib.idle_add(session.start, options)
    else:
        if token:
            print("the restore token has been spent", file=sys.stderr, flush=True)
        dialogs.append((session, options))
        print("dialog", flush=True)
    return "o", handle_of("request", sender, options["handle_token"])


def open_pipewire(*_):
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(str(FOLDER / "pipewire-0"))
        return "h", dbus.types.UnixFd(link)


def request_clipboard(_interface, _sender, session, _options):
    session.has_clipboard = True
    return ("",)


def stall(session):
    if "--stalls" in sys.argv:
        time.sleep(STALL_S)
    if "--stalls-mutter" in sys.argv:
        session.main.Ping(dbus_interface=dbus.PEER_IFACE)
        os.kill(int(sys.argv[-1]), signal.SIGSTOP)
        GLib.timeout_add(1000 * STALL_S, os.kill, int(sys.argv[-1]), signal.SIGCONT)


def forward(name, session, *arguments):
    if name.startswith("Notify"):
        options, *arguments = arguments
    if name == "NotifyPointerAxis":
        arguments.append(dbus.UInt32(options.get("finish", False)))
    if name == "NotifyPointerMotionAbsolute":
        _, x, y = arguments
        if not any(0 <= x < width and 0 <= y < height for width, height in session.sizes):
            raise dbus.DBusException("Invalid position", name="org.freedesktop.DBus.Error.Failed")
        arguments[0] = str(session.streams[arguments[0]])
    if name.startswith("NotifyKeyboard") and not arguments[1]:
        stall(session)
    if name == "SetSelection":
        arguments = [{"mime-types": arguments[0]["mime_types"]}]
    name = {"NotifyPointerMotion": "NotifyPointerMotionRelative"}.get(name, name)
    # The real one does not wait for the compositor to take input.
    reply = getattr(session.main, name)(*arguments, ignore_reply=name.startswith("Notify"))
    return ("",) if reply is None else ("h", reply)


METHODS = {
    "Get": lambda *_: ("v", dbus.UInt32(7)),
    "CreateSession": create_session,
    "SelectDevices": select,
    "SelectSources": select,
    "Start": start,
    "OpenPipeWireRemote": open_pipewire,
    "RequestClipboard": request_clipboard,
}


def on_call(_bus, call):
    is_call = isinstance(call, dbus.lowlevel.MethodCallMessage)
    if not is_call or call.get_path() not in (PATH, SAVER_PATH):
        return dbus.lowlevel.HANDLER_RESULT_NOT_YET_HANDLED
    name, interface, arguments = call.get_member(), call.get_interface(), call.get_args_list()
    if arguments and isinstance(arguments[0], dbus.ObjectPath):
        arguments[0] = sessions[arguments[0]]
    try:
        if "--view-only" in sys.argv and interface in (REMOTE, CLIPBOARD):
            raise dbus.DBusException(interface, name="org.freedesktop.DBus.Error.UnknownMethod")
        if interface == SAVER:
            signature, *values = saver.answer(name)
        elif name in METHODS:
            signature, *values = METHODS[name](interface, call.get_sender(), *arguments)
        elif interface in (REMOTE, CLIPBOARD):
            signature, *values = forward(name, *arguments)
        else:
            raise dbus.DBusException(interface, name="org.freedesktop.DBus.Error.UnknownMethod")
        reply = dbus.lowlevel.MethodReturnMessage(call)
        reply.append(*values, signature=signature)
    except dbus.DBusException as error:
        reply = dbus.lowlevel.ErrorMessage(call, error.get_dbus_name(), str(error))
    bus.send_message(reply)
    return dbus.lowlevel.HANDLER_RESULT_HANDLED


def on_click(*_):
    click = clicks.readline().decode().strip()
    others = {"stop": stop_all, "lock": saver.lock, "unlock": saver.unlock}
    if click in others:
        others[click]()
    elif click.startswith("scale "):
        set_scale(float(click.split()[1]))
    elif click:
        session, options = dialogs.pop()
        if click == "allow":
            session.start(options)
        else:
            respond(session.sender, options, 1)
    return bool(click)


bus.add_message_filter(on_call)
bus.request_name(SAVER)
bus.request_name("org.freedesktop.portal.Desktop")
GLib.io_add_watch(sys.stdin, GLib.IO_IN, on_click)
print("ready", flush=True)
GLib.MainLoop().run()
