#include "capture/atspi/calls.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "capture/atspi/replies.h"

#define PROPERTIES "org.freedesktop.DBus.Properties"
#define LINE_GRANULARITY 3
#define MATCH_ALL 1
#define SORT_CANONICAL 1

/* A call that awaits its answer. */
struct call {
    struct call *next, **link;
    sd_bus_slot *slot;
    struct application *application;
    struct question question;
};

struct method {
    const char *interface, *member;
    bool is_property;
    reply_reader *read;
};

static void end_call(struct call *call)
{
    struct question *question = &call->question;
    if (question->node)
        question->node->asked &= ~question->fact;
    if ((*call->link = call->next))
        call->next->link = call->link;
    call->application->call_count--;
    sd_bus_slot_unref(call->slot);
    free(call);
}

void calls_cancel(struct application *application)
{
    for (struct call *call = application->calls, *next; call; call = next) {
        next = call->next;
        if (call->question.node)
            call->question.node->stale |= call->question.fact;
        end_call(call);
    }
}

static int on_reply(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct call *call = context;
    struct application *application = call->application;
    struct question question = call->question;
    end_call(call);
    application->silence = (struct silence){0};
    if (question.read)
        question.read(application, &question, reply);
    if (question.node)
        question.node->known |= question.fact;
    /* The object has gone, or is not there yet. */
    if (question.node && sd_bus_message_get_error(reply)) {
        question.node->dirty |= question.fact;
        application->has_dirty_nodes = true;
    }
    return 1;
}

struct recipient {
    sd_bus *bus;
    const char *name, *path;
};

static struct recipient on_bus(const struct application *application)
{
    return (struct recipient){application->bus, application->bus_name, ATSPI_ROOT_PATH};
}

static struct recipient object_of(const struct application *application, const struct node *node)
{
    const char *path = node->cell_path ? node->cell_path : node->key;
    return application->direct ? (struct recipient){application->direct, NULL, path}
                               : (struct recipient){application->bus, application->bus_name, path};
}

/* If it cannot be sent, the fact keeps the value that it has. */
static void send_call(struct application *application, struct recipient to,
                      const struct method *method, struct question question, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    sd_bus_message *message = NULL;
    struct call *call = calloc(1, sizeof *call);
    bool is_sent =
        call &&
        sd_bus_message_new_method_call(to.bus, &message, to.name, to.path,
                                       method->is_property ? PROPERTIES : method->interface,
                                       method->is_property ? "Get" : method->member) >= 0 &&
        (method->is_property
             ? sd_bus_message_append(message, "ss", method->interface, method->member)
             : sd_bus_message_appendv(message, types, arguments)) >= 0 &&
        sd_bus_call_async(to.bus, &call->slot, message, on_reply, call, UINT64_MAX) >= 0;
    va_end(arguments);
    sd_bus_message_unref(message);
    if (!is_sent) {
        free(call);
        if (question.node)
            question.node->known |= question.fact;
        return;
    }
    question.read = method->read;
    *call =
        (struct call){application->calls, &application->calls, call->slot, application, question};
    if (call->next)
        call->next->link = &call->next;
    application->calls = call;
    application->call_count++;
    if (question.node)
        question.node->asked |= question.fact;
}

static const struct {
    enum fact fact;
    struct method method;
} fact_methods[] = {
    {FACT_STATES, {ATSPI "Accessible", "GetState", false, reply_states}},
    {FACT_BOX, {ATSPI "Component", "GetExtents", false, reply_box}},
    {FACT_ROLE, {ATSPI "Accessible", "GetRole", false, reply_role}},
    {FACT_NAME, {ATSPI "Accessible", "Name", true, reply_name}},
    {FACT_DESCRIPTION, {ATSPI "Accessible", "Description", true, reply_description}},
    {FACT_LABEL, {ATSPI "Accessible", "GetRelationSet", false, reply_label}},
    {FACT_INTERFACES, {ATSPI "Accessible", "GetInterfaces", false, reply_interfaces}},
    {FACT_TEXT, {ATSPI "Text", "GetText", false, reply_text}},
    {FACT_DRAWN_TEXT, {ATSPI "Text", "GetStringAtOffset", false, reply_text}},
    {FACT_IS_MASKED, {ATSPI "Text", "GetText", false, reply_is_masked}},
    {FACT_VALUE, {ATSPI "Value", "CurrentValue", true, reply_value}},
    {FACT_CHILD_COUNT, {ATSPI "Accessible", "ChildCount", true, reply_child_count}},
    {FACT_CHILDREN, {ATSPI "Accessible", "GetChildren", false, reply_children}},
    {FACT_INDEX, {ATSPI "Accessible", "GetIndexInParent", false, reply_index}},
    {FACT_IS_HIT, {ATSPI "Component", "GetAccessibleAtPoint", false, reply_is_hit}},
    {FACT_PLACEHOLDER, {ATSPI "Accessible", "GetAttributes", false, reply_placeholder}},
    {FACT_LACKS_FONT, {ATSPI "Text", "GetDefaultAttributes", false, reply_lacks_font}},
};

/* GTK 4 knows only places in the window (1). Qt 5 is right only about those on the screen (0). */
static uint32_t coordinates_of(const struct application *application)
{
    return application->toolkit == TOOLKIT_GTK4;
}

/* GTK 4 does not take -1 for the end. Only it and GTK 3's editor take an end past the text. */
static int text_end_of(const struct application *application, const struct node *node)
{
    bool is_editor = node->role == ATSPI_TEXT && node_is(node, STATE_MULTI_LINE);
    return application->toolkit == TOOLKIT_GTK4 ||
                   (application->toolkit == TOOLKIT_GTK3 && is_editor)
               ? ELEMENT_TEXT_MAX_CHARACTERS
               : -1;
}

static void ask(struct application *application, struct node *node, enum fact fact,
                const struct method *method)
{
    struct recipient to = object_of(application, node);
    struct question question = {node, fact};
    if (fact == FACT_BOX)
        send_call(application, to, method, question, "u", coordinates_of(application));
    else if (fact == FACT_TEXT || fact == FACT_IS_MASKED)
        send_call(application, to, method, question, "ii", 0, text_end_of(application, node));
    else if (fact == FACT_IS_HIT)
        send_call(application, to, method, question, "iiu", node->box.x + node->box.width / 2,
                  node->box.y + node->box.height / 2, coordinates_of(application));
    else if (fact == FACT_DRAWN_TEXT)
        send_call(application, to, method, question, "iu", 0, LINE_GRANULARITY);
    else
        send_call(application, to, method, question, "");
}

/* Gives those that must be asked for, and counts them as fresh. */
static unsigned take_due(const struct application *application, struct node *node, unsigned facts)
{
    unsigned due = facts & (~node->known | node->stale) & ~node->asked;
    node->fresh = node_fresh_facts(node, application->round) | due;
    node->fresh_round = application->round;
    node->stale &= ~due;
    return due;
}

bool facts_need(struct application *application, struct node *node, unsigned facts)
{
    unsigned due = take_due(application, node, facts);
    for (size_t i = 0; due && i < COUNT_OF(fact_methods); i++) {
        if (due & fact_methods[i].fact)
            ask(application, node, fact_methods[i].fact, &fact_methods[i].method);
    }
    return (node->known & facts) == facts;
}

bool facts_need_fresh(struct application *application, struct node *node, unsigned facts)
{
    return facts_need(application, node, facts) && !(node->asked & facts);
}

bool fact_claim(struct application *application, struct node *node, enum fact fact)
{
    bool is_due = take_due(application, node, fact);
    node->known |= fact;
    return is_due;
}

void call_child_at_index(struct application *application, struct node *parent, int index,
                         struct node **slot)
{
    static const struct method method = {ATSPI "Accessible", "GetChildAtIndex", false, reply_node};
    send_call(application, object_of(application, parent), &method,
              (struct question){parent, FACT_CHILDREN, slot}, "i", index);
}

void call_child_at_point(struct application *application, struct node *parent, int x, int y,
                         struct node **slot)
{
    static const struct method method = {ATSPI "Component", "GetAccessibleAtPoint", false,
                                         reply_node};
    send_call(application, object_of(application, parent), &method,
              (struct question){parent, FACT_SAMPLES, slot}, "iiu", x, y,
              coordinates_of(application));
}

void call_cell(struct application *application, const struct node *table, struct node *cell)
{
    static const struct method method = {ATSPI "Table", "GetAccessibleAt", false, reply_cell};
    send_call(application, object_of(application, table), &method,
              (struct question){cell, FACT_CELL}, "ii", cell->row, cell->column);
}

/* GetSelectedChild crashes Firefox if the menu has just gone. A search is safe, though slower. */
void call_choice(struct application *application, const struct node *menu, struct node *box)
{
    static const struct method get = {ATSPI "Selection", "GetSelectedChild", false, reply_node};
    static const struct method search = {ATSPI "Collection", "GetMatches", false, reply_first_node};
    struct recipient to = object_of(application, menu);
    struct question question = {box, FACT_CHOICE, &box->choice};
    if (application->toolkit != TOOLKIT_GECKO) {
        send_call(application, to, &get, question, "i", 0);
        return;
    }
    /* The rule has two words of states, and no attributes, roles or interfaces. */
    send_call(application, to, &search, question, "(aiia{ss}iaiiasib)uib", 2, 1 << STATE_SELECTED,
              0, MATCH_ALL, 0, MATCH_ALL, 0, MATCH_ALL, 0, MATCH_ALL, false, SORT_CANONICAL, 1,
              true);
}

void call_for_pid(struct application *application)
{
    static const struct method method = {"org.freedesktop.DBus", "GetConnectionUnixProcessID",
                                         false, reply_pid};
    struct recipient daemon = {application->bus, "org.freedesktop.DBus", "/org/freedesktop/DBus"};
    send_call(application, daemon, &method, (struct question){0}, "s", application->bus_name);
}

void call_to_greet(struct application *application)
{
    static const struct method methods[] = {
        {ATSPI "Application", "ToolkitName", true, reply_toolkit},
        {ATSPI "Application", "GetApplicationBusAddress", false, reply_address},
    };
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        send_call(application, on_bus(application), &methods[i], (struct question){0}, "");
}

void call_to_sync(struct application *application)
{
    static const struct method method = {ATSPI "Accessible", "GetAttributes"};
    send_call(application, on_bus(application), &method, (struct question){0}, "");
}
