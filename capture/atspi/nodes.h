/* What is known of the accessible objects of one program. */
#pragma once

#include "capture/atspi/elements.h"
#include "capture/atspi/roles.h"

/* Each takes a call to learn, and can go out of date by itself. */
enum fact {
    FACT_STATES = 1 << 0,
    FACT_BOX = 1 << 1,
    FACT_ROLE = 1 << 2,
    FACT_NAME = 1 << 3,
    FACT_DESCRIPTION = 1 << 4,
    FACT_LABEL = 1 << 5,
    FACT_INTERFACES = 1 << 6,
    FACT_TEXT = 1 << 7,
    FACT_DRAWN_TEXT = 1 << 8, /* GTK 4 gives a password as its text, but draws it masked */
    FACT_IS_MASKED = 1 << 9,
    FACT_VALUE = 1 << 10,
    FACT_CHILD_COUNT = 1 << 11,
    FACT_CHILDREN = 1 << 12,
    FACT_INDEX = 1 << 13,
    FACT_SAMPLES = 1 << 14, /* of a long container: the children at some points */
    FACT_CELL = 1 << 15,    /* of a spreadsheet's cell: its object, which soon expires */
    FACT_IS_HIT = 1 << 16,  /* a click in its middle would reach it */
    FACT_PLACEHOLDER = 1 << 17,
    FACT_CHOICE = 1 << 18, /* of a combo box: the selected item of its menu */
    FACT_LACKS_FONT = 1 << 19,
};

#define FACTS_OF_PLACE (FACT_STATES | FACT_BOX)
#define FACTS_OF_TEXT (FACT_TEXT | FACT_DRAWN_TEXT | FACT_IS_MASKED | FACT_VALUE | FACT_CHOICE)
#define FACTS_OF_CHILDREN (FACT_CHILD_COUNT | FACT_CHILDREN | FACT_SAMPLES)
#define FACTS_OF_NAME (FACT_NAME | FACT_DESCRIPTION | FACT_LABEL | FACT_PLACEHOLDER)
#define FACTS_THAT_CHANGE (FACTS_OF_PLACE | FACTS_OF_TEXT | FACTS_OF_CHILDREN | FACTS_OF_NAME)

/* Some items may be NULL. */
struct node_list {
    struct node **items;
    int count;
};

struct node {
    struct node *next; /* in its bucket */
    uint64_t ref;      /* 0 until it is first shown */

    /* Sets of enum fact. */
    unsigned known; /* it has an answer, which may be out of date */
    unsigned stale; /* to be asked for again */
    unsigned asked; /* the answer is on its way */
    unsigned fresh; /* asked for in the round `fresh_round`, which is enough for that round */
    unsigned dirty; /* by an event. They go stale as the next round begins. */

    uint64_t states;
    struct rect box; /* as the program gives it */
    uint32_t role;
    char *name, *description, *placeholder, *text; /* NULL for none */
    struct node *label, *choice;
    bool has_text, has_value, has_selection, is_masked, is_hit, lacks_font;
    int child_count, index;
    struct node_list children, samples;
    bool needs_dense_samples;
    char *cell_path; /* the object of a spreadsheet's cell, whose key is no path */
    int row, column;

    /* The last round, or the last walk, in which that happened. */
    uint64_t fresh_round, changed_round, moved_round, listed_round, shown_round;
    uint64_t visited_walk;

    char key[]; /* its object path */
};

static inline bool node_is(const struct node *node, enum element_state state)
{
    return node->states & STATE_BIT(state);
}

/* Its program has not hidden it, but takes it to be out of sight. */
static inline bool node_is_offscreen(const struct node *node)
{
    return node_is(node, STATE_VISIBLE) && !node_is(node, STATE_SHOWING);
}

static inline unsigned node_fresh_facts(const struct node *node, uint64_t round)
{
    return node->fresh_round == round ? node->fresh : 0;
}

/* Has those facts asked for again, unless they have been in this round. */
void node_doubt(struct node *node, unsigned facts, uint64_t round);

/* Gives it `count` items of NULL. Returns false, and leaves it empty, if memory runs out. */
bool node_list_reset(struct node_list *list, int count);

/* A zeroed struct is an empty table. */
struct node_table {
    struct node **buckets;
    size_t bucket_count, count;
    size_t kept_count; /* by the last sweep */
};

struct node *nodes_find(const struct node_table *table, const char *key);
/* Adds it if it is new. NULL if memory runs out. */
struct node *nodes_get(struct node_table *table, const char *key);
void nodes_each(struct node_table *table, void (*visit)(struct node *node));

/* Once the table has grown enough, this frees the nodes that `root` does not lead to. It takes a
 * `walk` number of its own, and no answer may be on its way. */
void nodes_sweep(struct node_table *table, struct node *root, uint64_t walk);
void nodes_free(struct node_table *table);
