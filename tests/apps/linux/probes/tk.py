import tkinter as tk

from common import PAD_COLOR, PLACES, ROWS, SIZE, TITLE, Pad, say

window, pad = tk.Tk(className="probe"), Pad()
window.title(TITLE)
window.geometry("{}x{}".format(*SIZE))


def put(name, widget):
    widget.place(**dict(zip(("x", "y", "width", "height"), PLACES[name], strict=True)))
    return widget


def traced(variable, event):
    variable.trace_add("write", lambda *_: say(event, variable.get()))
    return variable


def pressed(event):
    if event.num <= 3:
        pad.press(event.num, event.x, event.y, event.state & 4)
    if event.num == 3:
        context.tk_popup(event.x_root, event.y_root)


def edited(_):
    if notes.edit_modified():
        say("notes", notes.get("1.0", "end-1c"))
        notes.edit_modified(False)


context = tk.Menu(tearoff=False)
context.add_command(label="Mark", command=lambda: say("context"))
area = put("Pad", tk.Canvas(background=PAD_COLOR, highlightthickness=0))
area.bind("<ButtonPress>", pressed)
area.bind("<Double-1>", lambda event: (pressed(event), say("double")))
area.bind("<ButtonRelease>", lambda event: pad.release(event.x, event.y))
area.bind("<Motion>", lambda event: say("hover", [event.x, event.y]))
put("Count", tk.Button(text="Count", command=lambda: say("count")))
put("Present", tk.Button(text="Present", command=lambda: (say("present"), window.lift(), window.focus_force())))
subscribed, name = traced(tk.BooleanVar(), "subscribed"), traced(tk.StringVar(), "name")
put("Subscribe", tk.Checkbutton(text="Subscribe", variable=subscribed))
put("Name", tk.Entry(textvariable=name))
notes = put("Notes", tk.Text())
notes.bind("<<Modified>>", edited)
rows = put("Rows", tk.Listbox(yscrollcommand=lambda top, _: say("scrolled", float(top)), exportselection=False))
rows.insert("end", *ROWS)
window.bind_all("<Control-j>", lambda _: say("shortcut"))
window.mainloop()
