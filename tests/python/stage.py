"""A window to look at and to act on. It runs each line it reads as Tcl, and answers in JSON."""

import json
import sys
import tkinter

# 200x100 at 40,30: a white canvas with a red box, above a line for text.
SCENE = """
wm title . "The stage"
wm geometry . 200x100+40+30
place [canvas .canvas -background white -highlightthickness 0] -width 200 -height 70
place [entry .line -insertofftime 0] -y 70 -width 200 -height 30
.canvas create rectangle 10 10 30 20 -fill red -width 0 -tags box
set events {}
bind .canvas <ButtonPress> {lappend events press%b@%X,%Y}
bind .canvas <ButtonRelease> {lappend events release%b@%X,%Y}
bind .canvas <Shift-ButtonPress> {lappend events shift-press%b@%X,%Y}
tkwait visibility .line
focus -force .line
"""


def catch_up():
    root.winfo_pointerxy()  # a round trip
    root.update()
    root.winfo_pointerxy()


def obey(*_):
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    catch_up()
    result = root.eval(json.loads(line))
    catch_up()
    print(json.dumps(result), flush=True)


root = tkinter.Tk()
root.eval(SCENE)
root.createfilehandler(sys.stdin, tkinter.READABLE, obey)
root.mainloop()
