#include "capture/atspi/names.h"

#include <ctype.h>
#include <string.h>

#include "capture/atspi/calls.h"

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
    bool is_nameless = node->role == ATSPI_SEPARATOR ||
                       (node->role == ATSPI_FILLER && application->toolkit == TOOLKIT_GTK4);
    if (is_nameless || !facts_need(application, node, FACT_NAME) ||
        !role_has(node->role, TRAIT_CONTROL) || own_name(application, node).length)
        return;
    unsigned stand_ins =
        FACT_LABEL | FACT_DESCRIPTION | (node_is(node, STATE_EDITABLE) ? FACT_PLACEHOLDER : 0);
    if (facts_need(application, node, stand_ins) && node->label)
        facts_need(application, node->label, FACT_NAME);
}

static struct excerpt name_of(const struct application *application, const struct node *node)
{
    struct excerpt name = own_name(application, node);
    if (name.length || !role_has(node->role, TRAIT_CONTROL))
        return name;
    if (node->label && (name = own_name(application, node->label)).length)
        return name;
    if (node->placeholder)
        return trimmed(node->placeholder);
    /* For a control, even the name of its class is better than none. */
    return trimmed(node->description ? node->description : node->name);
}

struct node_description node_describe(const struct application *application,
                                      const struct node *node)
{
    bool is_secret = is_password(node);
    const char *text = is_named_by_text(application, node) ? node->name : node->text;
    if (!text && node->choice)
        text = node->choice->name;
    uint64_t usable = STATE_BIT(STATE_ENABLED) | STATE_BIT(STATE_SENSITIVE);
    uint64_t states = node->states & (STATE_BIT(STATE_COUNT) - 1);
    return (struct node_description){
        element_role_name(is_secret ? ATSPI_PASSWORD_TEXT : node->role),
        name_of(application, node),
        whole(is_secret ? NULL : text),
        states | STATE_BIT(STATE_SHOWING) | (states & usable ? usable : 0),
    };
}
