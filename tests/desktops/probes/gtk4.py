"""The probe for GTK 4."""

import signal
import time

import gi
from protocol import BUTTONS, COLOURS, HEIGHT, WIDTH, held, report, report_click, report_scroll

gi.require_versions({"Gdk": "4.0", "Gtk": "4.0"})
from gi.repository import Gdk, GLib, GObject, Gtk  # noqa: E402

LATE_MS = 230  # longer than a press lasts in other programs


def keys(controller):
    state = controller.get_current_event_state()
    return held(state & Gdk.ModifierType.CONTROL_MASK, state & Gdk.ModifierType.SHIFT_MASK)


def on_press(gesture, count, x, y):
    report_click(keys(gesture), BUTTONS[gesture.get_current_button()], count, x, y)


def on_enter(_field):
    report("enter", field.get_text())
    field.set_text("")


def listen(widget, controller, name, handler):
    controller.connect(name, handler)
    widget.add_controller(controller)


pad, source, target = Gtk.Box(), Gtk.Box(), Gtk.Box()
listen(pad, Gtk.GestureClick(button=0), "pressed", on_press)
wheel = Gtk.EventControllerScroll(flags=Gtk.EventControllerScrollFlags.BOTH_AXES)
listen(pad, wheel, "scroll", lambda _, dx, dy: report_scroll(keys(wheel), dx, dy))

one, two = Gtk.Button(), Gtk.Button()
for button in (one, two):
    button.connect("clicked", lambda button: report("button", button.get_name()))

source.add_controller(Gtk.DragSource(content=Gdk.ContentProvider.new_for_value("parcel")))
drops = Gtk.DropTarget.new(str, Gdk.DragAction.COPY)
listen(target, drops, "drop", lambda _, text, *_place: report("drop", text) or True)

field = Gtk.Entry()
field.connect("changed", lambda _: report("text", field.get_text()))
field.connect("activate", on_enter)

box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, homogeneous=True)
for name, widget in zip(COLOURS, (pad, one, two, source, target, field)):
    style = Gtk.CssProvider()
    css = f"* {{ background: {COLOURS[name]} }}"
    style.load_from_data(*((css, -1) if Gtk.get_minor_version() > 8 else (css.encode(),)))
    widget.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
    widget.set_name(name)
    box.append(widget)
window = Gtk.Window(child=box, default_width=WIDTH, default_height=HEIGHT)

shortcuts = Gtk.ShortcutController()
for name, chord in {"ctrl+b": "<Control>b", "shift+F8": "<Shift>F8"}.items():
    action = Gtk.CallbackAction.new(lambda *_, name=name: report("shortcut", name) or True)
    shortcuts.add_shortcut(Gtk.Shortcut.new(Gtk.ShortcutTrigger.parse_string(chord), action))
window.add_controller(shortcuts)


def toggle_slow_frames():
    """The layout keeps changing, and the frame after a press begins late, as under load."""
    if slow_frames:
        window.remove_tick_callback(slow_frames.pop())
    else:
        slow_frames.append(window.add_tick_callback(lambda *_: box.queue_resize() or True))
    report("slow frames", bool(slow_frames))
    return True


def begin_frame(_clock):
    now_ms = round(time.monotonic() * 1000)  # which is the display's clock too
    since_press_ms = (now_ms - presses.pop()) % 2**32 if presses else LATE_MS
    if slow_frames and since_press_ms < LATE_MS:
        time.sleep((LATE_MS - since_press_ms) / 1000)
    return True


slow_frames, presses = [], []
any_press = Gtk.GestureClick(propagation_phase=Gtk.PropagationPhase.CAPTURE)
listen(window, any_press, "pressed", lambda *_: presses.append(any_press.get_current_event_time()))
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, toggle_slow_frames)
window.present()
GObject.add_emission_hook(Gdk.FrameClock, "flush-events", begin_frame)
GLib.MainLoop().run()
