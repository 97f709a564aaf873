"""Usage: other_client.py boxes|text...

Asks each accessible object for those facts alone, as a screen magnifier might.
"""

import contextlib
import sys

from gi.repository import Gio, GLib

QUESTIONS = {
    "boxes": ("Component", "GetExtents", GLib.Variant("(u)", (0,))),
    "text": ("Text", "GetText", GLib.Variant("(ii)", (0, -1))),
}


def connect():
    session = Gio.bus_get_sync(Gio.BusType.SESSION)
    launcher = ("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus")
    address = session.call_sync(*launcher, "GetAddress", None, None, 0, -1)[0]
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
    )


def ask(node, interface, method, arguments=None):
    return bus.call_sync(*node, f"org.a11y.atspi.{interface}", method, arguments, None, 0, -1)[0]


def visit(node):
    for fact in sys.argv[1:]:
        with contextlib.suppress(GLib.Error):  # not all have the interface
            ask(node, *QUESTIONS[fact])
    for child in ask(node, "Accessible", "GetChildren"):
        visit(child)


bus = connect()
visit(("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"))
