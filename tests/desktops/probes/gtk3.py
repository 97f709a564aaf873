"""The probe for GTK 3."""

import gi
from protocol import BUTTONS, COLOURS, HEIGHT, WIDTH, held, report, report_click, report_scroll

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402


def keys():
    state = Gtk.get_current_event_state()[1]
    return held(state & Gdk.ModifierType.CONTROL_MASK, state & Gdk.ModifierType.SHIFT_MASK)


def on_press(gesture, count, x, y):
    report_click(keys(), BUTTONS[gesture.get_current_button()], count, x, y)


def on_enter(_field):
    report("enter", field.get_text())
    field.set_text("")


pad, source, target = Gtk.EventBox(), Gtk.EventBox(), Gtk.EventBox()
clicks = Gtk.GestureMultiPress(widget=pad, button=0)
clicks.connect("pressed", on_press)
wheel = Gtk.EventControllerScroll.new(pad, Gtk.EventControllerScrollFlags.BOTH_AXES)
wheel.connect("scroll", lambda _, dx, dy: report_scroll(keys(), dx, dy))
pad.add_events(Gdk.EventMask.SCROLL_MASK | Gdk.EventMask.SMOOTH_SCROLL_MASK)

one, two = Gtk.Button(), Gtk.Button()
for button in (one, two):
    button.connect("clicked", lambda button: report("button", button.get_name()))

source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
source.drag_source_add_text_targets()
source.connect("drag-data-get", lambda _widget, _drag, data, *_: data.set_text("parcel", -1))
target.drag_dest_set(Gtk.DestDefaults.ALL, [], Gdk.DragAction.COPY)
target.drag_dest_add_text_targets()
target.connect("drag-data-received", lambda *args: report("drop", args[4].get_text()))

field = Gtk.Entry()
field.connect("changed", lambda _: report("text", field.get_text()))
field.connect("activate", on_enter)

shortcuts = Gtk.AccelGroup()
for name, chord in {"ctrl+b": "<Control>b", "shift+F8": "<Shift>F8"}.items():
    key, modifiers = Gtk.accelerator_parse(chord)
    shortcuts.connect(key, modifiers, 0, lambda *_, name=name: report("shortcut", name) or True)

box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, homogeneous=True)
for name, widget in zip(COLOURS, (pad, one, two, source, target, field)):
    style = Gtk.CssProvider()
    style.load_from_data(f"* {{ background: {COLOURS[name]} }}".encode())
    widget.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
    widget.set_name(name)
    box.add(widget)
window = Gtk.Window(child=box, default_width=WIDTH, default_height=HEIGHT)
window.add_accel_group(shortcuts)
window.show_all()
Gtk.main()
