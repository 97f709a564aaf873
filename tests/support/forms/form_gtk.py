"""Usage: form_gtk.py 3|4 [TITLE [long]]. ../elements.js describes the form."""

import sys

import gi

gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import Gio, GLib, Gtk  # noqa: E402

IS_GTK4 = sys.argv[1] == "4"


def holding(container, *children):
    for child in children:
        if not IS_GTK4:
            container.add(child)
        elif isinstance(container, Gtk.Box):
            container.append(child)
        else:
            container.set_child(child)
    return container


def row(*children):
    return holding(Gtk.Box(spacing=4), *children)


def column(*children):
    return holding(Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4), *children)


def button(name, on_click=None):
    widget = Gtk.Button(label=name)
    widget.connect("clicked", on_click or (lambda _: report(name)))
    return widget


def name_field():
    entry = Gtk.Entry()
    return row(Gtk.Label(label="Name", mnemonic_widget=entry), entry)


def report(name):
    status.set_text(f"Clicked {name}")


def show(window):
    window.present() if IS_GTK4 else window.show_all()


def open_dialog(_):
    dialog = Gtk.Window(title="Question", transient_for=window, modal=True)
    show(holding(dialog, button("Confirm", lambda _: (report("Confirm"), dialog.destroy()))))


def menu():
    actions, items = Gio.SimpleActionGroup(), Gio.Menu()
    for name in ("First", "Second"):
        action = Gio.SimpleAction(name=name)
        action.connect("activate", lambda action, _: report(action.get_name()))
        actions.add_action(action)
        items.append(name, f"form.{name}")
    window.insert_action_group("form", actions)
    model = Gio.Menu()
    model.append_submenu("Choices", items)
    return (Gtk.PopoverMenuBar if IS_GTK4 else Gtk.MenuBar).new_from_model(model)


def long_list():
    items = Gtk.ListStore(str)
    for n in range(1, 20001):
        items.insert_with_valuesv(-1, [0], [f"Item {n}"])
    view = Gtk.TreeView(model=items, activate_on_single_click=True, fixed_height_mode=True)
    titled = Gtk.TreeViewColumn("Items", Gtk.CellRendererText(), text=0)
    titled.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
    view.append_column(titled)
    view.connect("row-activated", lambda _, path, __: report(items[path][0]))
    return view


def pages():
    stack = Gtk.Stack()
    for name, other in (("Front", "Back"), ("Back", "Front")):
        turn = button(name, lambda _, other=other: stack.set_visible_child_name(other))
        stack.add_named(turn, name)
    return stack


GLib.set_prgname("form")
window = Gtk.Window(title=sys.argv[2] if len(sys.argv) > 2 else "Form")
status = Gtk.Label(label="Ready")
spacer = Gtk.Box()
rows = holding(
    Gtk.ScrolledWindow(height_request=120),
    long_list() if "long" in sys.argv else column(*(button(f"Row {n}") for n in range(1, 41))),
)
disabled = button("Disabled")
disabled.set_sensitive(False)
content = column(
    menu(),
    row(name_field(), pages()),
    row(Gtk.Label(label="Secret"), Gtk.Entry(visibility=False, text="hunter2")),  # not linked
    row(Gtk.CheckButton(label="Agree"), disabled, button("Ask", open_dialog)),
    row(button("Shift", lambda _: spacer.set_size_request(90, 1)), spacer, button("Mover")),
    rows,
    status,
)
show(holding(window, content))
GLib.MainLoop().run()
