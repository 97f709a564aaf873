/* The visible part of a display's accessibility tree at one moment. It is read-only, and any thread
 * may hold a reference. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/bytes.h"
#include "base/rect.h"

/* AT-SPI's numbers for the states that the code looks at. element_state_name knows the rest. */
enum element_state {
    STATE_ACTIVE = 1,
    STATE_CHECKED = 4,
    STATE_EDITABLE = 7,
    STATE_ENABLED = 8,
    STATE_EXPANDED = 10,
    STATE_FOCUSED = 12,
    STATE_ICONIFIED = 15,
    STATE_MODAL = 16,
    STATE_MULTI_LINE = 17,
    STATE_PRESSED = 20,
    STATE_SELECTED = 23,
    STATE_SENSITIVE = 24,
    STATE_SHOWING = 25,
    STATE_TRANSIENT = 28,
    STATE_VISIBLE = 30,
    STATE_MANAGES_DESCENDANTS = 31,
    STATE_INDETERMINATE = 32,
    STATE_COUNT = 44,
};

#define STATE_BIT(state) (UINT64_C(1) << (state))

/* Such as "multi line", for a state below STATE_COUNT. */
const char *element_state_name(int state);

/* Such as "push button". NULL past the last of AT-SPI's roles. */
const char *element_role_name(uint32_t role);

#define ELEMENT_REF_SIZE 12
/* Longer names and texts are cut. */
#define ELEMENT_TEXT_MAX_CHARACTERS 16384

/* The strings are valid UTF-8, and "" for none. Names and texts are outside text. */
struct element {
    char ref[ELEMENT_REF_SIZE]; /* such as "e12". No other element ever gets it. */
    const char *role;
    const char *name; /* its own; else that of its label, its placeholder or its tooltip */
    const char *text; /* its contents or its value, but never a password's */
    uint64_t states; /* of STATE_BIT. STATE_ENABLED is there in every toolkit, unless it is gray. */
    int parent;      /* an index, or -1 for a window */
    /* On the source's screen, and cut to what its window and any scrolling leave of it. Other
     * windows may cover it. It is empty if the display gives no places. */
    struct rect place;
    uint32_t window; /* the one that it is drawn in, which for an open menu is the popup; or 0 */
    pid_t pid;
};

static inline bool element_is(const struct element *element, enum element_state state)
{
    return element->states & STATE_BIT(state);
}

enum element_gap {
    GAP_NO_ANSWER, /* the program is hung or busy, so nothing follows from its elements' absence */
    GAP_NO_TREE,   /* the window's program offers none, or none yet */
    GAP_NO_PLACES,
    GAP_PARTIAL, /* some of its elements are left out */
};

/* What is missing from a tree. */
struct element_note {
    enum element_gap gap;
    uint32_t window;  /* or 0 */
    const char *text; /* a sentence for the user, with no full stop. It has outside text. */
};

struct element_tree {
    atomic_int references;
    uint64_t version; /* another one whenever anything below differs */
    /* In document order, so a parent comes before its children. The topmost window is last. */
    struct element *elements;
    struct element_note *notes;
    int count, note_count;
    struct bytes strings;
};

struct element_tree *element_tree_ref(struct element_tree *tree);
/* Sets *tree to NULL, which it may be already. */
void element_tree_unref(struct element_tree **tree);

/* Whether every program of that window, or of any for 0, has answered in full. If not, an element
 * that is missing may yet be there. */
bool element_tree_is_complete(const struct element_tree *tree, uint32_t window);
