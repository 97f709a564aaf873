/* The name, text and role that an element is given, from what its program says. */
#pragma once

#include "capture/atspi/application.h"

/* Asks for the facts that node_describe takes, as facts_need does. */
void names_need(struct application *application, struct node *node);

/* Part of a string. */
struct excerpt {
    const char *start;
    size_t length;
};

/* It borrows from the nodes. */
struct node_description {
    const char *role;
    struct excerpt name, text;
    uint64_t states;
};

struct node_description node_describe(const struct application *application,
                                      const struct shown_node *shown);
