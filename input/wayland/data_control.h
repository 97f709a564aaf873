/* The clipboard and the selection, through wlr-data-control. */
#pragma once

#include "input/wayland/client.h"

#define TEXT_TYPE_SIZE 128

/* A zeroed struct is one that is not connected. */
struct data_control {
    struct wayland_client *client;
    struct zwlr_data_control_manager_v1 *manager;
    struct zwlr_data_control_device_v1 *device; /* NULL if the compositor lacks the protocol */
    struct selection_state {
        struct zwlr_data_control_offer_v1 *offer;   /* what is there now, whoever owns it */
        char type[TEXT_TYPE_SIZE];                  /* its best for text, or empty */
        struct zwlr_data_control_source_v1 *source; /* ours */
        struct bytes text;
    } selections[SELECTION_COUNT];
    struct bytes next_primary; /* see data_control_offer_primary */
    bool has_next_primary;
    char newest_type[TEXT_TYPE_SIZE]; /* of the offer that is being announced */
};

void data_control_open(struct data_control *control, struct wayland_client *client,
                       struct wl_seat *seat);
void data_control_close(struct data_control *control);

/* Like a seat's read_selection and write_selection. */
int data_control_read(struct data_control *control, enum selection selection, struct bytes *out,
                      struct error *err);
int data_control_write(struct data_control *control, enum selection selection,
                       const struct bytes *text, struct error *err);

/* Like a seat's offer_primary. Call the second just before what pastes the primary selection. */
int data_control_offer_primary(struct data_control *control, const struct bytes *text,
                               struct error *err);
int data_control_claim_primary(struct data_control *control, struct error *err);
