"""A GTK 3 form. It prints its run's URL and token, and then each button that is clicked."""

import os

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402


def add_button(box, label, then=None, name=None):
    button = Gtk.Button.new_with_mnemonic(label)
    button.connect("clicked", lambda _: (print(name or label, flush=True), then and then()))
    box.add(button)
    return button


def ask():
    dialog = Gtk.Window(title="Question", transient_for=window, modal=True)
    box = Gtk.Box()
    dialog.add(box)
    add_button(box, "Open", dialog.destroy, "the dialog's Open")
    dialog.move(300, 10)
    dialog.show_all()


def show_tooltip():
    """As in GTK 4, it calls itself a menu, and goes when the pointer moves."""
    tooltip = Gtk.Window(type=Gtk.WindowType.POPUP, type_hint=Gdk.WindowTypeHint.MENU)
    place, (_, x, y) = opener.get_allocation(), window.get_window().get_origin()
    tooltip.move(x + place.x, y + place.y)
    tooltip.set_default_size(place.width, place.height)
    tooltip.add_events(Gdk.EventMask.ENTER_NOTIFY_MASK)
    tooltip.connect("enter-notify-event", lambda *_: tooltip.destroy())
    tooltip.show()


window = Gtk.Window(title="Form")
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
window.add(column)
opener = add_button(column, "_Open", name="Open")
add_button(column, "Save As…")
add_button(column, "Twin", name="first twin")
add_button(column, "Twin", name="second twin")
later = add_button(column, "Later")
later.set_sensitive(False)
add_button(column, "Enable", lambda: later.set_sensitive(True))
add_button(column, "Ask", ask)
add_button(column, "Tip", show_tooltip)
entry = Gtk.Entry()
column.add(Gtk.Label(label="_Größe:", use_underline=True, mnemonic_widget=entry))
column.add(entry)
window.move(10, 10)
window.show_all()
print(os.environ["TILECAST_URL"], os.environ["TILECAST_URL_TOKEN"], flush=True)
Gtk.main()
