/* Stores what a program has answered. An error, or an answer of another type, counts as empty. */
#pragma once

#include "capture/atspi/application.h"

struct question;

typedef void reply_reader(struct application *application, const struct question *question,
                          sd_bus_message *reply);

struct question {
    struct node *node; /* or NULL */
    unsigned fact;
    struct node **slot; /* for an answer that is a node */
    reply_reader *read; /* or NULL */
};

reply_reader reply_states, reply_box, reply_role, reply_name, reply_description, reply_label,
    reply_interfaces, reply_text, reply_is_masked, reply_value, reply_child_count, reply_children,
    reply_index, reply_is_hit, reply_placeholder, reply_lacks_font, reply_node, reply_first_node,
    reply_cell, reply_pid, reply_toolkit, reply_address;
