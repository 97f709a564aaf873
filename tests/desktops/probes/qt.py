"""The probe for Qt."""

from protocol import COLOURS, HEIGHT, WIDTH, held, report, report_click, report_scroll
from PyQt5.QtCore import QMimeData, Qt
from PyQt5.QtGui import QDrag
from PyQt5.QtWidgets import (
    QApplication,
    QLabel,
    QLineEdit,
    QPushButton,
    QShortcut,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

BUTTONS = {Qt.LeftButton: "left", Qt.MiddleButton: "middle", Qt.RightButton: "right"}


def keys(event):
    return held(event.modifiers() & Qt.ControlModifier, event.modifiers() & Qt.ShiftModifier)


class Pad(QLabel):
    """Qt has no event for a third click. Its text widgets tell one as this does."""

    double_click = None

    def report(self, event, count):
        report_click(keys(event), BUTTONS[event.button()], count, event.x(), event.y())

    def mousePressEvent(self, event):
        place, time = self.double_click or (None, 0)
        self.double_click = None
        is_third = event.pos() == place and event.timestamp() - time < app.doubleClickInterval()
        self.report(event, 3 if is_third else 1)

    def mouseDoubleClickEvent(self, event):
        self.double_click = event.pos(), event.timestamp()
        self.report(event, 2)

    def wheelEvent(self, event):
        report_scroll(keys(event), -event.angleDelta().x(), -event.angleDelta().y())


class Source(QLabel):
    def mousePressEvent(self, event):
        self.start = event.pos()

    def mouseMoveEvent(self, event):
        if (event.pos() - self.start).manhattanLength() >= app.startDragDistance():
            drag, data = QDrag(self), QMimeData()
            data.setText("parcel")
            drag.setMimeData(data)
            drag.exec(Qt.CopyAction)


class Target(QLabel):
    def dragEnterEvent(self, event):
        event.acceptProposedAction()

    def dropEvent(self, event):
        report("drop", event.mimeData().text())


def on_enter():
    report("enter", field.text())
    field.clear()


app = QApplication([])
one = QPushButton(clicked=lambda: report("button", "one"))
two = QPushButton(clicked=lambda: report("button", "two"))
field = QLineEdit(textChanged=lambda text: report("text", text), returnPressed=on_enter)

window = QWidget()
box = QVBoxLayout(window)
for name, widget in zip(COLOURS, (Pad(), one, two, Source(), Target(acceptDrops=True), field)):
    widget.setStyleSheet(f"background: {COLOURS[name]}; border: none")
    widget.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Ignored)
    box.addWidget(widget)
for name in ("ctrl+b", "shift+F8"):
    QShortcut(name, window, lambda name=name: report("shortcut", name))
window.resize(WIDTH, HEIGHT)
window.show()
app.exec()
