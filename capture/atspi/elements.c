#include "capture/atspi/elements.h"

#include <stdlib.h>

/* clang-format off */
static const char *const state_names[STATE_COUNT] = {
    "invalid", "active", "armed", "busy", "checked", "collapsed", "defunct", "editable", "enabled",
    "expandable", "expanded", "focusable", "focused", "has tooltip", "horizontal", "iconified",
    "modal", "multi line", "multiselectable", "opaque", "pressed", "resizable", "selectable",
    "selected", "sensitive", "showing", "single line", "stale", "transient", "vertical", "visible",
    "manages descendants", "indeterminate", "required", "truncated", "animated", "invalid entry",
    "supports autocompletion", "selectable text", "is default", "visited", "checkable", "has popup",
    "read only",
};

static const char *const role_names[] = {
    "invalid", "accelerator label", "alert", "animation", "arrow", "calendar", "canvas",
    "check box", "check menu item", "color chooser", "column header", "combo box", "date editor",
    "desktop icon", "desktop frame", "dial", "dialog", "directory pane", "drawing area",
    "file chooser", "filler", "focus traversable", "font chooser", "frame", "glass pane",
    "html container", "icon", "image", "internal frame", "label", "layered pane", "list",
    "list item", "menu", "menu bar", "menu item", "option pane", "page tab", "page tab list",
    "panel", "password text", "popup menu", "progress bar", "push button", "radio button",
    "radio menu item", "root pane", "row header", "scroll bar", "scroll pane", "separator",
    "slider", "spin button", "split pane", "status bar", "table", "table cell",
    "table column header", "table row header", "tearoff menu item", "terminal", "text",
    "toggle button", "tool bar", "tool tip", "tree", "tree table", "unknown", "viewport", "window",
    "extended", "header", "footer", "paragraph", "ruler", "application", "autocomplete", "editbar",
    "embedded", "entry", "chart", "caption", "document frame", "heading", "page", "section",
    "redundant object", "form", "link", "input method window", "table row", "tree item",
    "document spreadsheet", "document presentation", "document text", "document web",
    "document email", "comment", "list box", "grouping", "image map", "notification", "info bar",
    "level bar", "title bar", "block quote", "audio", "video", "definition", "article", "landmark",
    "log", "marquee", "math", "rating", "timer", "static", "math fraction", "math root",
    "subscript", "superscript", "description list", "description term", "description value",
    "footnote", "content deletion", "content insertion", "mark", "suggestion", "push button menu",
    "switch",
};
/* clang-format on */

const char *element_state_name(int state)
{
    return state_names[state];
}

const char *element_role_name(uint32_t role)
{
    return role < COUNT_OF(role_names) ? role_names[role] : NULL;
}

struct element_tree *element_tree_ref(struct element_tree *tree)
{
    atomic_fetch_add(&tree->references, 1);
    return tree;
}

void element_tree_unref(struct element_tree **tree)
{
    if (*tree && atomic_fetch_sub(&(*tree)->references, 1) == 1) {
        free((*tree)->elements);
        free((*tree)->notes);
        bytes_free(&(*tree)->strings);
        free(*tree);
    }
    *tree = NULL;
}

bool element_tree_is_complete(const struct element_tree *tree, uint32_t window)
{
    for (int i = 0; i < tree->note_count; i++) {
        const struct element_note *note = &tree->notes[i];
        if ((note->gap == GAP_NO_ANSWER || note->gap == GAP_PARTIAL) &&
            (!window || !note->window || note->window == window))
            return false;
    }
    return true;
}
