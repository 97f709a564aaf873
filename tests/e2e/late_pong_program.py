"""An X program that, as LibreOffice can, answers a ping only when another has come after it."""

import os

import Xlib.display
from Xlib import X, Xatom
from Xlib.protocol.event import ClientMessage

display = Xlib.display.Display()
root = display.screen().root
window = root.create_window(0, 0, 320, 200, 0, 0, event_mask=X.ButtonPressMask)
protocols, ping = map(display.intern_atom, ("WM_PROTOCOLS", "_NET_WM_PING"))
window.change_property(protocols, Xatom.ATOM, 32, [ping])
window.map()
display.sync()
print("ready", os.getpid(), flush=True)
unanswered = None
while event := display.next_event():
    if event.type == X.ButtonPress:
        print(f"press at {event.root_x},{event.root_y}", flush=True)
    elif event.type == X.ClientMessage:
        if unanswered:
            pong = ClientMessage(window=root, client_type=protocols, data=unanswered.data)
            root.send_event(pong, X.SubstructureNotifyMask | X.SubstructureRedirectMask)
        unanswered = event
