"""An X program that, as a browser does, leaves its work on input to a process of its own.

The argument names that process's habit. It prints "ready", each "press" and "release" with its
place, and each "key", and whether the work was done by then.
"""

import mmap
import os
import select
import sys
import time

import Xlib.display
from Xlib import X

WORK_S = 1.1
is_done = mmap.mmap(-1, 1)
pressed, press = os.pipe()


def compute(step=lambda: None):
    until = time.process_time() + WORK_S
    while time.process_time() < until:
        step()


def starved():
    """The kernel shows it as having work, and it gets no processor, until the FIFO is opened."""
    opening = (os.POSIX_SPAWN_OPEN, 0, sys.argv[2], os.O_RDONLY, 0)
    os.posix_spawnp("true", ["true"], {}, file_actions=[opening])


def slow():
    os.read(pressed, 1)
    compute()


def starting():
    memory, began = [], time.process_time()

    def grow():
        if len(memory) < 100 * (time.process_time() - began):
            memory.append(b"x" * 2**20)

    while not select.select([pressed], [], [], 0)[0]:
        grow()
    compute(grow)


def animating():
    parent = os.getppid()
    while os.getppid() == parent:
        pass


display = Xlib.display.Display()
mask = X.ButtonPressMask | X.ButtonReleaseMask | X.KeyPressMask
display.screen().root.create_window(0, 0, 320, 200, 0, 0, event_mask=mask).map()
display.sync()
worker = os.fork()
if not worker:
    for inherited in (1, 2, display.fileno()):
        os.close(inherited)
    globals()[sys.argv[1]]()
    is_done[0] = 1
    os._exit(0)

print("ready", worker, flush=True)
while event := display.next_event():
    state = "done" if is_done[0] else "busy"
    if event.type == X.ButtonPress:
        os.write(press, b"!")
        print(f"press at {event.root_x},{event.root_y}, {state}", flush=True)
    elif event.type == X.ButtonRelease:
        print(f"release at {event.root_x},{event.root_y}, {state}", flush=True)
    elif event.type == X.KeyPress:
        print(f"key {chr(display.keycode_to_keysym(event.detail, 0))}, {state}", flush=True)
