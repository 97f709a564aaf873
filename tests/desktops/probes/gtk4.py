"""The probe for GTK 4."""

import gi
from protocol import BUTTONS, COLOURS, HEIGHT, WIDTH, held, report, report_click, report_scroll

gi.require_versions({"Gdk": "4.0", "Gtk": "4.0"})
from gi.repository import Gdk, GLib, Gtk  # noqa: E402


def keys(controller):
    state = controller.get_current_event_state()
    return held(state & Gdk.ModifierType.CONTROL_MASK, state & Gdk.ModifierType.SHIFT_MASK)


def on_press(gesture, count, x, y):
    report_click(keys(gesture), BUTTONS[gesture.get_current_button()], count, x, y)


def on_enter(_field):
    report("enter", field.get_text())
    field.set_text("")


def listen(widget, controller, signal, handler):
    controller.connect(signal, handler)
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
window.present()
GLib.MainLoop().run()
