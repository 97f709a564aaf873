/* The clipboard and the selection, through wlr-data-control. */
#pragma once

#include "input/wayland/line.h"

/* A zeroed struct is one that is not connected. */
struct data_control {
    struct line *line;
    struct zwlr_data_control_manager_v1 *manager;
    struct zwlr_data_control_device_v1 *device; /* NULL if the compositor lacks the protocol */
    struct holding {
        struct zwlr_data_control_offer_v1 *offer;   /* what is there now, whoever owns it */
        int type;                                   /* the rank of its best for text */
        struct zwlr_data_control_source_v1 *source; /* ours */
        struct bytes text;
    } holdings[SELECTION_COUNT];
    int newest_type; /* of the offer that is being announced */
};

void data_control_open(struct data_control *control, struct line *line, struct wl_seat *seat);
void data_control_close(struct data_control *control);

/* Like a seat's read_selection and write_selection. */
int data_control_read(struct data_control *control, enum selection selection, struct bytes *out,
                      struct error *err);
int data_control_write(struct data_control *control, enum selection selection,
                       const struct bytes *text, struct error *err);
