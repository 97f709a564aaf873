"""The probe for LibreOffice: a window of its own widgets, made and heard through its API."""

import os
import signal
import subprocess
import sys
import time

import uno
import unohelper
from com.sun.star.awt import (
    Key,
    KeyModifier,
    MouseButton,
    PosSize,
    XItemListener,
    XKeyListener,
    XMouseListener,
)
from com.sun.star.connection import NoConnectException
from com.sun.star.datatransfer import DataFlavor, XTransferable
from com.sun.star.datatransfer.dnd import (
    XDragGestureListener,
    XDragSourceListener,
    XDropTargetListener,
)
from com.sun.star.datatransfer.dnd.DNDConstants import ACTION_COPY
from protocol import COLOURS, HEIGHT, WIDTH, held, report, report_click

BUTTONS = {MouseButton.LEFT: "left", MouseButton.MIDDLE: "middle", MouseButton.RIGHT: "right"}
SHORTCUTS = {(KeyModifier.MOD1, Key.B): "ctrl+b", (KeyModifier.SHIFT, Key.F8): "shift+F8"}
TEXT = DataFlavor("text/plain;charset=utf-16", "", uno.getTypeByName("string"))
AREA_HEIGHT = HEIGHT // len(COLOURS)


def connect():
    address = f"pipe,name=probe{os.getpid()};urp;"
    options = ["--nologo", "--nodefault", "--norestore", f"--accept={address}"]
    office = subprocess.Popen(["soffice", *options])
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    while office.poll() is None:
        try:
            return office, resolver.resolve(f"uno:{address}StarOffice.ServiceManager")
        except NoConnectException:
            time.sleep(0.1)
    raise SystemExit("LibreOffice has ended")


def listener(interface, **handlers):
    """An object of that interface, whose other methods do nothing."""
    ignore = {"__getattr__": lambda *_: lambda *_: None}
    methods = {name: staticmethod(handler) for name, handler in handlers.items()}
    return type("Listener", (unohelper.Base, interface), ignore | methods)()


def add_area(name, kind, **properties):
    model = dialog.Model.createInstance(f"com.sun.star.awt.UnoControl{kind}Model")
    for key, value in {"BackgroundColor": int(COLOURS[name][1:], 16), **properties}.items():
        model.setPropertyValue(key, value)
    dialog.Model.insertByName(name, model)
    control = dialog.getControl(name)
    top = AREA_HEIGHT * list(COLOURS).index(name)
    control.setPosSize(0, top, WIDTH, AREA_HEIGHT, PosSize.POSSIZE)
    return control


def on_press(event):
    keys = held(event.Modifiers & KeyModifier.MOD1, event.Modifiers & KeyModifier.SHIFT)
    if not event.PopupTrigger:  # which follows the right button's own event
        report_click(keys, BUTTONS[event.Buttons], event.ClickCount, event.X, event.Y)


def on_drag(event):
    parcel = listener(
        XTransferable,
        getTransferDataFlavors=lambda: (TEXT,),
        isDataFlavorSupported=lambda flavor: flavor.MimeType == TEXT.MimeType,
        getTransferData=lambda _: "parcel",
    )
    event.DragSource.startDrag(event, ACTION_COPY, 0, 0, parcel, listener(XDragSourceListener))


def on_drag_over(event):
    event.Context.acceptDrag(ACTION_COPY)


def on_drop(event):
    event.Context.acceptDrop(ACTION_COPY)
    report("drop", event.Transferable.getTransferData(TEXT))
    event.Context.dropComplete(True)


def on_key(event):
    if event.KeyCode == Key.RETURN:
        report("enter", field.Text)
        field.Text = ""
    elif name := SHORTCUTS.get((event.Modifiers, event.KeyCode)):
        report("shortcut", name)


office, services = connect()
dialog = services.createInstance("com.sun.star.awt.UnoControlDialog")
dialog.setModel(services.createInstance("com.sun.star.awt.UnoControlDialogModel"))
toolkit = services.createInstance("com.sun.star.awt.Toolkit")
dialog.setVisible(False)
dialog.createPeer(toolkit, None)
dialog.setPosSize(0, 0, WIDTH, HEIGHT, PosSize.SIZE)

pad = add_area("pad", "FixedText")
pad.addMouseListener(listener(XMouseListener, mousePressed=on_press))
for name in ("one", "two"):  # Toggles are told in order. Plain pushes queue up for each button.
    pushed = listener(XItemListener, itemStateChanged=lambda _, n=name: report("button", n))
    add_area(name, "Button", Toggle=True).addItemListener(pushed)
source = toolkit.getDragGestureRecognizer(add_area("source", "FixedText").Peer)
source.addDragGestureListener(listener(XDragGestureListener, dragGestureRecognized=on_drag))
target = toolkit.getDropTarget(add_area("target", "FixedText").Peer)
target.addDropTargetListener(
    listener(XDropTargetListener, dragEnter=on_drag_over, dragOver=on_drag_over, drop=on_drop)
)
target.setActive(True)
# A password field, since looking for a font for each new letter is slow.
field = add_area("field", "Edit", Border=0, EchoChar=ord("*"))
field.addKeyListener(listener(XKeyListener, keyPressed=on_key))
# With execute(), a second thread would read input too, and swap letters.
dialog.setVisible(True)
shown = ""
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
try:
    while True:  # A listener would slow every key.
        if (text := field.Text) != shown:
            report("text", shown := text)
        time.sleep(0.05)
finally:  # If it were killed, it would leave its sockets in /tmp.
    dialog.dispose()
    services.createInstance("com.sun.star.frame.Desktop").terminate()
    office.wait()
