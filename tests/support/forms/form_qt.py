"""Usage: form_qt.py [long]. ../elements.js describes the form."""

import sys

from PyQt5 import QtWidgets as Qt


def laid_out(layout, *children):
    widget = Qt.QWidget()
    widget.setLayout(layout)
    for child in children:
        layout.addWidget(child)
    layout.setContentsMargins(0, 0, 0, 0)
    return widget


def row(*children):
    widget = laid_out(Qt.QHBoxLayout(), *children)
    widget.layout().addStretch()
    return widget


def column(*children):
    return laid_out(Qt.QVBoxLayout(), *children)


def button(name, on_click=None, **properties):
    return Qt.QPushButton(name, clicked=on_click or (lambda: report(name)), **properties)


def field(name, **properties):
    label, entry = Qt.QLabel(name), Qt.QLineEdit(**properties)
    label.setBuddy(entry)
    return row(label, entry)


def report(name):
    status.setText(f"Clicked {name}")


def open_dialog():
    dialog = Qt.QDialog(window, windowTitle="Question")
    Qt.QVBoxLayout(dialog).addWidget(button("Confirm", dialog.accept))
    dialog.exec()
    report("Confirm")


application = Qt.QApplication(sys.argv)
window = Qt.QMainWindow(windowTitle="Form")
menu = window.menuBar().addMenu("Choices")
for item in ("First", "Second"):
    menu.addAction(item, lambda item=item: report(item))
status = Qt.QLabel("Ready")
spacer = Qt.QWidget()
if "long" in sys.argv:
    rows = Qt.QListWidget(itemClicked=lambda item: report(item.text()), uniformItemSizes=True)
    rows.addItems(f"Item {n}" for n in range(1, 20001))
else:
    rows = Qt.QScrollArea()
    rows.setWidget(column(*(button(f"Row {n}") for n in range(1, 41))))
rows.setFixedHeight(120)
colours = Qt.QComboBox()
colours.addItems(["Red", "Green"])
content = column(
    row(Qt.QLabel("Colour"), colours),
    field("Name"),
    field("Secret", echoMode=Qt.QLineEdit.Password, text="hunter2"),
    row(Qt.QCheckBox("Agree"), button("Disabled", enabled=False), button("Ask", open_dialog)),
    row(button("Shift", lambda: spacer.setFixedWidth(90)), spacer, button("Mover")),
    rows,
    status,
)
window.setCentralWidget(content)
window.show()
application.exec()
