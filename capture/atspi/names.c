#include "capture/atspi/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "capture/atspi/calls.h"

#define LABEL_GAP_MAX_PIXELS 300

static struct excerpt whole(const char *text)
{
    return (struct excerpt){text ? text : "", text ? strlen(text) : 0};
}

static struct excerpt trimmed(const char *text)
{
    struct excerpt excerpt = whole(text);
    for (; excerpt.length && isspace((unsigned char)*excerpt.start); excerpt.length--)
        excerpt.start++;
    while (excerpt.length && isspace((unsigned char)excerpt.start[excerpt.length - 1]))
        excerpt.length--;
    return excerpt;
}

/* GTK 4.8 names a widget that has no name after its class, such as GtkMenuButton. */
static bool has_class_name(const struct application *application, const struct node *node)
{
    const char *name = node->name;
    return application->toolkit == TOOLKIT_GTK4 && name && node->role != ATSPI_LABEL &&
           (node->role == ATSPI_FILLER ||
            ((strncmp(name, "Gtk", 3) == 0 || strncmp(name, "Adw", 3) == 0) &&
             isupper((unsigned char)name[3]) && !strchr(name, ' ')));
}

static struct excerpt own_name(const struct application *application, const struct node *node)
{
    if (has_class_name(application, node))
        return whole(NULL);
    /* It also joins a button's own label to the same one inside it, as in "7 7". */
    struct excerpt name = trimmed(node->name);
    size_t half = name.length / 2;
    const struct node *inner = node->children.count ? node->children.items[0] : NULL;
    if (application->toolkit == TOOLKIT_GTK4 && name.length % 2 && name.start[half] == ' ' &&
        memcmp(name.start, name.start + half + 1, half) == 0 &&
        !(inner && trimmed(inner->name).length == name.length) && inner)
        name.length = half;
    return name;
}

static bool is_one_character_repeated(const char *text)
{
    size_t size = 1;
    while ((text[size] & 0xc0) == 0x80)
        size++;
    return strncmp(text, text + size, strlen(text + size)) == 0;
}

/* A field may mask its text, and yet not have the role of a password. */
static bool is_password(const struct node *node)
{
    const char *text = node->text;
    return node->role == ATSPI_PASSWORD_TEXT ||
           (text && (node->role == ATSPI_TEXT || node->role == ATSPI_ENTRY) &&
            !node_is(node, STATE_MULTI_LINE) && is_one_character_repeated(text) &&
            (node->is_masked || strstr(text, "●") || strstr(text, "•")));
}

/* In Firefox, a group holds the text that is directly in it. */
static bool may_have_text(const struct application *application, const struct node *node)
{
    return !role_has(node->role, TRAIT_NO_TEXT) ||
           (application->toolkit == TOOLKIT_GECKO &&
            (node->role == ATSPI_PANEL || node->role == ATSPI_DIALOG));
}

static bool is_named_by_text(const struct application *application, const struct node *node)
{
    return (application->toolkit == TOOLKIT_CHROMIUM && node->role == ATSPI_STATIC) ||
           (application->toolkit == TOOLKIT_GTK4 && node->role == ATSPI_LABEL);
}

/* To call an interface that an object lacks makes its program log a critical warning. */
static void need_text(struct application *application, struct node *node)
{
    if (!may_have_text(application, node) || is_named_by_text(application, node))
        return;
    bool is_number = role_has(node->role, TRAIT_VALUE);
    if (application->toolkit == TOOLKIT_CHROMIUM && !is_number)
        node->has_text = true;
    else if (!facts_need(application, node, FACT_INTERFACES))
        return;
    bool may_be_masked = application->toolkit == TOOLKIT_GTK4 && !node_is(node, STATE_MULTI_LINE);
    if (is_number ? !node->has_value : !node->has_text)
        return;
    if (!may_be_masked || is_number)
        facts_need(application, node, is_number ? FACT_VALUE : FACT_TEXT);
    else if (facts_need_fresh(application, node, FACT_DRAWN_TEXT) && node->text &&
             is_one_character_repeated(node->text))
        facts_need(application, node, FACT_IS_MASKED);
}

static bool is_named_by_value(const struct application *application, const struct node *node)
{
    return node->role == ATSPI_COMBO_BOX && !application_is_browser(application);
}

/* A browser's combo box has no text, but a menu in which one item is selected. */
static void need_choice(struct application *application, struct node *box)
{
    struct node *menu = box->children.count ? box->children.items[0] : NULL;
    if (menu && facts_need(application, menu, FACT_INTERFACES) && menu->has_selection &&
        fact_claim(application, box, FACT_CHOICE))
        call_choice(application, menu, box);
    if (box->choice)
        facts_need(application, box->choice, FACT_NAME);
}

void names_need(struct application *application, struct node *node)
{
    need_text(application, node);
    if (node->role == ATSPI_COMBO_BOX && application_is_browser(application))
        need_choice(application, node);
    if (node->role == ATSPI_SEPARATOR || !facts_need(application, node, FACT_NAME) ||
        !role_has(node->role, TRAIT_CONTROL) ||
        (own_name(application, node).length && !is_named_by_value(application, node)))
        return;
    unsigned stand_ins =
        FACT_LABEL | FACT_DESCRIPTION | (node_is(node, STATE_EDITABLE) ? FACT_PLACEHOLDER : 0);
    if (facts_need(application, node, stand_ins) && node->label)
        facts_need(application, node->label, FACT_NAME);
}

static bool is_in_control(const struct shown_node *list, const struct shown_node *shown)
{
    while (shown->parent >= 0 && !role_has(list[shown->parent].node->role, TRAIT_CONTROL))
        shown = &list[shown->parent];
    return shown->parent >= 0;
}

/* Many dialogs do not say which label is a field's. It is then the field's left neighbour. */
static const struct node *label_beside(const struct application *application,
                                       const struct shown_node *field)
{
    int count, least_gap = LABEL_GAP_MAX_PIXELS;
    const struct shown_node *list = shown_nodes(application, &count), *nearest = NULL;
    for (const struct shown_node *shown = list; shown < list + count; shown++) {
        int gap = field->place.x - shown->place.x - shown->place.width;
        int off_row =
            2 * (shown->place.y - field->place.y) + shown->place.height - field->place.height;
        bool is_content =
            shown->node->role == ATSPI_LABEL || role_has(shown->node->role, TRAIT_CONTROL);
        if (is_content && shown->window == field->window && gap >= 0 && gap < least_gap &&
            abs(off_row) <= min_int(shown->place.height, field->place.height)) {
            nearest = shown;
            least_gap = gap;
        }
    }
    return nearest && nearest->node->role == ATSPI_LABEL && !is_in_control(list, nearest)
               ? nearest->node
               : NULL;
}

static struct excerpt label_of(const struct application *application,
                               const struct shown_node *shown)
{
    const struct node *label = shown->node->label;
    if (!label && role_has(shown->node->role, TRAIT_FIELD))
        label = label_beside(application, shown);
    return label ? own_name(application, label) : whole(NULL);
}

static void describe_words(const struct application *application, const struct shown_node *shown,
                           struct node_description *out)
{
    const struct node *node = shown->node;
    const char *text = is_named_by_text(application, node) ? node->name : node->text;
    out->name = own_name(application, node);
    out->text = whole(!text && node->choice ? node->choice->name : text);
    if (!role_has(node->role, TRAIT_CONTROL) ||
        (out->name.length && !is_named_by_value(application, node)))
        return;
    struct excerpt label = label_of(application, shown);
    if (label.length) {
        bool has_value =
            !out->text.length && strncmp(label.start, out->name.start, out->name.length) != 0;
        out->text = has_value ? out->name : out->text;
        out->name = label;
    } else if (!out->name.length) {
        /* For a control, even the name of its class is better than none. */
        const char *hint = node->placeholder ? node->placeholder : node->description;
        out->name = trimmed(hint ? hint : node->name);
    }
}

struct node_description node_describe(const struct application *application,
                                      const struct shown_node *shown)
{
    const struct node *node = shown->node;
    uint64_t usable = STATE_BIT(STATE_ENABLED) | STATE_BIT(STATE_SENSITIVE);
    uint64_t states = node->states & (STATE_BIT(STATE_COUNT) - 1);
    struct node_description description = {
        .role = element_role_name(node->role),
        .states = states | STATE_BIT(STATE_SHOWING) | (states & usable ? usable : 0),
    };
    describe_words(application, shown, &description);
    if (is_password(node)) {
        description.role = element_role_name(ATSPI_PASSWORD_TEXT);
        description.text = whole(NULL);
    }
    return description;
}
