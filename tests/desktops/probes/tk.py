"""The probe for Tk."""

import tkinter as tk
from tkinter import dnd, ttk

from protocol import BUTTONS, COLOURS, HEIGHT, WIDTH, held, report, report_click, report_scroll

SHIFT, CONTROL = 1, 4


def on_press(event, count):
    ctrl, shift = event.state & CONTROL, event.state & SHIFT
    if event.num in BUTTONS:
        report_click(held(ctrl, shift), BUTTONS[event.num], count, event.x, event.y)
    else:  # Tk gives a sideways notch as one with Shift.
        step = -1 if event.num == 4 else 1
        report_scroll(held(ctrl, False), *((step, 0) if shift else (0, step)))


def on_enter(_event):
    report("enter", text.get())
    text.set("")


class Parcel:
    def dnd_end(self, *_):
        pass


class Target(tk.Frame):
    def dnd_accept(self, *_):
        return self

    def dnd_commit(self, *_):
        report("drop", "parcel")

    dnd_enter = dnd_motion = dnd_leave = Parcel.dnd_end


window = tk.Tk()
window.geometry(f"{WIDTH}x{HEIGHT}")

pad, source = tk.Frame(), tk.Frame()
for count, prefix in enumerate(("", "Double-", "Triple-"), 1):
    pad.bind(f"<{prefix}Button>", lambda event, count=count: on_press(event, count))
source.bind("<Button-1>", lambda event: dnd.dnd_start(Parcel(), event))

one = tk.Button(command=lambda: report("button", "one"))
two = tk.Button(command=lambda: report("button", "two"))

# Unlike the classic entry, this one replaces its selection with what is pasted.
text = tk.StringVar()
text.trace_add("write", lambda *_: report("text", text.get()))
field = ttk.Entry(textvariable=text)
field.bind("<Return>", on_enter)
ttk.Style().configure("TEntry", fieldbackground=COLOURS["field"])

for name, chord in {"ctrl+b": "<Control-b>", "shift+F8": "<Shift-F8>"}.items():
    window.bind(chord, lambda _, name=name: report("shortcut", name))

for row, (name, widget) in enumerate(zip(COLOURS, (pad, one, two, source, Target(), field))):
    widget.configure(background=COLOURS[name])
    widget.place(relwidth=1, rely=row / len(COLOURS), relheight=1 / len(COLOURS))
window.mainloop()
