"""A field, over which the button "Latecomer" moves from outside the window once it is typed into.

No event tells of that, and all the pixels that change are within the field.
"""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

layout = Gtk.Layout(width_request=300, height_request=200)
field = Gtk.Entry(width_request=300, height_request=200, text="Field")
latecomer = Gtk.Button(label="Latecomer")
layout.put(field, 0, 0)
layout.put(latecomer, 1000, 100)
field.connect("changed", lambda _: layout.move(latecomer, 100, 100))
window = Gtk.Window(title="Late")
window.add(layout)
window.show_all()
Gtk.main()
