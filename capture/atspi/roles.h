/* What a role says about an element. Each call that it makes needless is time saved. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* AT-SPI's numbers. */
enum atspi_role {
    ATSPI_CHECK_BOX = 7,
    ATSPI_CHECK_MENU_ITEM = 8,
    ATSPI_COMBO_BOX = 11,
    ATSPI_DIALOG = 16,
    ATSPI_FILLER = 20,
    ATSPI_FRAME = 23,
    ATSPI_ICON = 26,
    ATSPI_IMAGE = 27,
    ATSPI_INTERNAL_FRAME = 28,
    ATSPI_LABEL = 29,
    ATSPI_LIST = 31,
    ATSPI_MENU = 33,
    ATSPI_MENU_BAR = 34,
    ATSPI_MENU_ITEM = 35,
    ATSPI_PAGE_TAB = 37,
    ATSPI_PAGE_TAB_LIST = 38,
    ATSPI_PANEL = 39,
    ATSPI_PASSWORD_TEXT = 40,
    ATSPI_POPUP_MENU = 41,
    ATSPI_PROGRESS_BAR = 42,
    ATSPI_PUSH_BUTTON = 43,
    ATSPI_RADIO_BUTTON = 44,
    ATSPI_RADIO_MENU_ITEM = 45,
    ATSPI_ROOT_PANE = 46,
    ATSPI_SCROLL_BAR = 48,
    ATSPI_SCROLL_PANE = 49,
    ATSPI_SEPARATOR = 50,
    ATSPI_SLIDER = 51,
    ATSPI_SPIN_BUTTON = 52,
    ATSPI_SPLIT_PANE = 53,
    ATSPI_TABLE = 55,
    ATSPI_TABLE_CELL = 56,
    ATSPI_TEXT = 61,
    ATSPI_TOGGLE_BUTTON = 62,
    ATSPI_TOOL_BAR = 63,
    ATSPI_TREE = 65,
    ATSPI_TREE_TABLE = 66,
    ATSPI_UNKNOWN = 67,
    ATSPI_VIEWPORT = 68,
    ATSPI_WINDOW = 69,
    ATSPI_HEADER = 71,
    ATSPI_FOOTER = 72,
    ATSPI_ENTRY = 79,
    ATSPI_SECTION = 85,
    ATSPI_DOCUMENT_SPREADSHEET = 92,
    ATSPI_DOCUMENT_WEB = 95,
    ATSPI_LIST_BOX = 98,
    ATSPI_LEVEL_BAR = 103,
    ATSPI_AUDIO = 106,
    ATSPI_VIDEO = 107,
    ATSPI_LANDMARK = 110,
    ATSPI_STATIC = 116,
};

enum role_trait {
    TRAIT_NO_TEXT = 1 << 0, /* but for its name */
    TRAIT_LEAF = 1 << 1,
    TRAIT_VALUE = 1 << 2,       /* its text is a number */
    TRAIT_CONTROL = 1 << 3,     /* with no name of its own, it goes by its label or tooltip */
    TRAIT_OPENS = 1 << 4,       /* its children may be in a popup */
    TRAIT_MAY_BE_LONG = 1 << 5, /* it may have any number of children */
    TRAIT_REGION = 1 << 6,      /* of a page */
    TRAIT_FIELD = 1 << 7,       /* a control that has no words of its own to go by */
};

/* Whether it has any of those traits. */
bool role_has(uint32_t role, unsigned traits);
