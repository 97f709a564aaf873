#include "capture/atspi/replies.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NULL_PATH "/org/a11y/atspi/null"
#define RELATION_LABELLED_BY 2
/* Stands for a child in its parent's text. */
#define EMBEDDED_OBJECT "\uFFFC"
/* Toolkits give INT_MIN for no place. The rest keeps sums of coordinates within an int. */
#define COORDINATE_MAX (1 << 26)

/* An error has a string as its body too. */
static const char *read_string(sd_bus_message *reply, bool is_property)
{
    const char *text = "";
    if (!sd_bus_message_get_error(reply))
        (void)(is_property ? sd_bus_message_read(reply, "v", "s", &text)
                           : sd_bus_message_read(reply, "s", &text));
    return text;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\r\n")];
}

/* NULL for an empty one. */
static char *copy_text(const char *text)
{
    char *copy = *text ? malloc(strnlen(text, (size_t)4 * ELEMENT_TEXT_MAX_CHARACTERS) + 1) : NULL;
    if (!copy)
        return NULL;
    size_t length = 0;
    bool has_objects = false;
    for (int characters = 0; *text;) {
        if (strncmp(text, EMBEDDED_OBJECT, strlen(EMBEDDED_OBJECT)) == 0) {
            text += strlen(EMBEDDED_OBJECT);
            has_objects = true;
        } else if ((*text & 0xc0) != 0x80 && characters++ == ELEMENT_TEXT_MAX_CHARACTERS) {
            break;
        } else {
            copy[length++] = *text++;
        }
    }
    copy[length] = '\0';
    if (!has_objects || !is_blank(copy))
        return copy;
    free(copy);
    return NULL;
}

static void note_change(const struct application *application, const struct question *question)
{
    if (question->node->known & question->fact)
        question->node->changed_round = application->round;
}

static void store_text(const struct application *application, const struct question *question,
                       char **field, const char *text)
{
    char *copy = copy_text(text);
    if (strcmp(*field ? *field : "", copy ? copy : "") != 0)
        note_change(application, question);
    free(*field);
    *field = copy;
}

/* Returns false past the end of an array. *out is NULL for no object. */
static bool read_node(struct application *application, sd_bus_message *reply, struct node **out)
{
    const char *owner, *path;
    *out = NULL;
    if (sd_bus_message_read(reply, "(so)", &owner, &path) <= 0)
        return false;
    if (strcmp(path, NULL_PATH) != 0 && strcmp(owner, application->bus_name) == 0)
        *out = nodes_get(&application->nodes, path);
    return true;
}

void reply_states(struct application *application, const struct question *question,
                  sd_bus_message *reply)
{
    uint32_t low = 0, high = 0;
    sd_bus_message_read(reply, "au", 2, &low, &high);
    uint64_t states = (uint64_t)high << 32 | low;
    uint64_t changed = states ^ question->node->states;
    if (changed && !(changed & STATE_BIT(STATE_SHOWING)))
        note_change(application, question);
    question->node->states = states;
}

void reply_box(struct application *application, const struct question *question,
               sd_bus_message *reply)
{
    struct node *node = question->node;
    struct rect box = {0, 0, -1, -1};
    sd_bus_message_read(reply, "(iiii)", &box.x, &box.y, &box.width, &box.height);
    if (max_int(max_int(box.x, box.y), max_int(box.width, box.height)) > COORDINATE_MAX ||
        min_int(box.x, box.y) < -COORDINATE_MAX || min_int(box.width, box.height) < 0)
        box = (struct rect){0, 0, -1, -1};
    if (node->known & FACT_BOX && (box.x != node->box.x || box.y != node->box.y))
        node->moved_round = application->round;
    node->box = box;
}

void reply_role(struct application *application, const struct question *question,
                sd_bus_message *reply)
{
    (void)application;
    uint32_t role = ATSPI_UNKNOWN;
    sd_bus_message_read(reply, "u", &role);
    question->node->role = element_role_name(role) ? role : ATSPI_UNKNOWN;
}

void reply_name(struct application *application, const struct question *question,
                sd_bus_message *reply)
{
    store_text(application, question, &question->node->name, read_string(reply, true));
}

void reply_description(struct application *application, const struct question *question,
                       sd_bus_message *reply)
{
    store_text(application, question, &question->node->description, read_string(reply, true));
}

void reply_placeholder(struct application *application, const struct question *question,
                       sd_bus_message *reply)
{
    const char *key, *value, *found = "";
    if (sd_bus_message_enter_container(reply, 'a', "{ss}") > 0) {
        while (sd_bus_message_read(reply, "{ss}", &key, &value) > 0)
            found = strcmp(key, "placeholder-text") == 0 ? value : found;
    }
    store_text(application, question, &question->node->placeholder, found);
}

void reply_lacks_font(struct application *application, const struct question *question,
                      sd_bus_message *reply)
{
    (void)application;
    question->node->lacks_font = sd_bus_message_enter_container(reply, 'a', "{ss}") > 0 &&
                                 sd_bus_message_read(reply, "{ss}", NULL, NULL) == 0;
}

void reply_label(struct application *application, const struct question *question,
                 sd_bus_message *reply)
{
    question->node->label = NULL;
    if (sd_bus_message_enter_container(reply, 'a', "(ua(so))") <= 0)
        return;
    for (uint32_t type; sd_bus_message_enter_container(reply, 'r', "ua(so)") > 0 &&
                        sd_bus_message_read(reply, "u", &type) > 0;) {
        if (type == RELATION_LABELLED_BY) {
            if (sd_bus_message_enter_container(reply, 'a', "(so)") > 0)
                read_node(application, reply, &question->node->label);
            return;
        }
        if (sd_bus_message_skip(reply, "a(so)") < 0 || sd_bus_message_exit_container(reply) < 0)
            return;
    }
}

void reply_interfaces(struct application *application, const struct question *question,
                      sd_bus_message *reply)
{
    (void)application;
    if (sd_bus_message_enter_container(reply, 'a', "s") <= 0)
        return;
    for (const char *name; sd_bus_message_read(reply, "s", &name) > 0;) {
        question->node->has_text |= strcmp(name, ATSPI "Text") == 0;
        question->node->has_value |= strcmp(name, ATSPI "Value") == 0;
        question->node->has_selection |= strcmp(name, ATSPI "Selection") == 0;
    }
}

void reply_text(struct application *application, const struct question *question,
                sd_bus_message *reply)
{
    store_text(application, question, &question->node->text, read_string(reply, false));
}

/* The answer may be a password, so it is only compared with what is drawn. */
void reply_is_masked(struct application *application, const struct question *question,
                     sd_bus_message *reply)
{
    (void)application;
    struct node *node = question->node;
    node->is_masked =
        node->text && strncmp(node->text, read_string(reply, false), strlen(node->text)) != 0;
}

void reply_value(struct application *application, const struct question *question,
                 sd_bus_message *reply)
{
    char text[32] = "";
    double value;
    if (sd_bus_message_read(reply, "v", "d", &value) > 0)
        snprintf(text, sizeof text, "%.10g", value);
    store_text(application, question, &question->node->text, text);
}

void reply_child_count(struct application *application, const struct question *question,
                       sd_bus_message *reply)
{
    (void)application;
    question->node->child_count = 0;
    sd_bus_message_read(reply, "v", "i", &question->node->child_count);
}

void reply_children(struct application *application, const struct question *question,
                    sd_bus_message *reply)
{
    struct bytes children = {0};
    if (sd_bus_message_enter_container(reply, 'a', "(so)") > 0) {
        for (struct node *child; read_node(application, reply, &child);)
            bytes_append(&children, &child, sizeof(struct node *), &(struct error){0});
    }
    free(question->node->children.items);
    question->node->children = (struct node_list){(struct node **)children.data,
                                                  (int)(children.size / sizeof(struct node *))};
}

void reply_index(struct application *application, const struct question *question,
                 sd_bus_message *reply)
{
    (void)application;
    question->node->index = -1;
    sd_bus_message_read(reply, "i", &question->node->index);
}

void reply_node(struct application *application, const struct question *question,
                sd_bus_message *reply)
{
    read_node(application, reply, question->slot);
}

void reply_first_node(struct application *application, const struct question *question,
                      sd_bus_message *reply)
{
    *question->slot = NULL;
    if (sd_bus_message_enter_container(reply, 'a', "(so)") > 0)
        read_node(application, reply, question->slot);
}

void reply_is_hit(struct application *application, const struct question *question,
                  sd_bus_message *reply)
{
    struct node *hit;
    read_node(application, reply, &hit);
    question->node->is_hit = hit;
}

void reply_cell(struct application *application, const struct question *question,
                sd_bus_message *reply)
{
    (void)application;
    const char *owner, *path = NULL_PATH;
    sd_bus_message_read(reply, "(so)", &owner, &path);
    free(question->node->cell_path);
    question->node->cell_path = strdup(path);
}

void reply_pid(struct application *application, const struct question *question,
               sd_bus_message *reply)
{
    (void)question;
    sd_bus_message_read(reply, "u", &application->pid);
}

void reply_toolkit(struct application *application, const struct question *question,
                   sd_bus_message *reply)
{
    (void)question;
    static const char *const names[] = {[TOOLKIT_GTK3] = "gtk",
                                        [TOOLKIT_GTK4] = "GTK",
                                        [TOOLKIT_CHROMIUM] = "Chromium",
                                        [TOOLKIT_GECKO] = "Gecko"};
    const char *name = read_string(reply, true);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i] && strcmp(name, names[i]) == 0)
            application->toolkit = (enum toolkit)i;
    }
}

void reply_address(struct application *application, const struct question *question,
                   sd_bus_message *reply)
{
    (void)question;
    application->direct = bus_open_direct(read_string(reply, false), application->pid);
}
