/* Reads and writes a seat's clipboard, and counts its changes. It belongs to the seat's thread. */
#pragma once

#include "input/clipboard_types.h"

struct seat;

/* What Ctrl+C copies, and what is selected. */
enum selection {
    SELECTION_CLIPBOARD,
    SELECTION_PRIMARY,
    SELECTION_COUNT
};

/* Of SELECTION_CLIPBOARD. */
struct clipboard_state {
    uint64_t serial; /* the number of its changes so far */
    bool is_empty;   /* the last one left nothing, not even in a format that is unknown here */
};

struct clipboard_listener {
    void (*on_change)(void *context, struct clipboard_state state); /* it may be NULL */
    void *context;
};

/* Start it zeroed, but for its listener. */
struct clipboard {
    struct clipboard_listener listener;
    struct clipboard_state state;
    /* What is being read in pieces. */
    struct clipboard_content whole;
    unsigned whole_formats; /* that were asked for; 0 once it is out of date */
};

struct clipboard_task {
    enum selection selection;         /* SELECTION_COUNT to write both */
    struct clipboard_content content; /* to write, or as read: empty text if there is nothing */

    /* To read: a bit for each format that will do. Text comes first. */
    unsigned formats;
    size_t offset, max_bytes; /* of one piece; 0 and 0 for all */
    size_t total_bytes;       /* as read */

    /* A viewer's own clipboard, ahead of its paste key. It is written only if it has content, and
     * destroys nothing that was copied after the change `since`. It counts as no change. */
    bool is_paste;
    uint64_t since;
};

/* A seat calls it for each change that it has not made itself. */
void clipboard_note_change(struct clipboard *clipboard, bool is_empty);

/* FAULT_UNSUPPORTED if the owner's picture is no PNG, and as for the seat's read_selection. */
int clipboard_read(struct clipboard *clipboard, struct seat *seat, struct clipboard_task *task,
                   struct error *err);
int clipboard_write(struct clipboard *clipboard, struct seat *seat, struct clipboard_task *task,
                    struct error *err);

void clipboard_free(struct clipboard *clipboard);
