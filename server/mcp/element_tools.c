/* The elements as text: all of them when a model asks, and from then on what each action changes.
 */
#include <string.h>

#include "server/api/json_text.h"
#include "server/api/targets.h"
#include "server/mcp/tools.h"

#define PIXELS_PER_TOKEN 750
#define OUTLINE_MIN_BYTES 1000

/* As many as cost what a picture of the view does. */
static size_t max_bytes_of(const struct picture_facts *view)
{
    double tokens = (double)view->width * view->height / PIXELS_PER_TOKEN;
    return (size_t)min_int(max_int((int)(tokens * OUTLINE_BYTES_PER_TOKEN), OUTLINE_MIN_BYTES),
                           RESULT_MAX_BYTES / 8);
}

/* The answer lists its elements in the order of its tree. */
static int outline_of(struct outline *out, const struct answer *answer, bool shows_covered,
                      struct error *err)
{
    const json_t *listed = json_object_get(answer->json, "elements");
    int status = outline_init(out, answer->tree, err);
    size_t next = 0;
    for (int i = 0; status == 0 && i < answer->tree->count; i++) {
        const char *ref;
        int is_covered;
        struct rect place;
        if (json_unpack(json_array_get(listed, next), "{ss sb si si si si}", "ref", &ref, "covered",
                        &is_covered, "x", &place.x, "y", &place.y, "width", &place.width, "height",
                        &place.height) == 0 &&
            strcmp(ref, answer->tree->elements[i].ref) == 0) {
            out->items[i] = (struct outline_item){shows_covered || !is_covered, place};
            next++;
        }
    }
    return status;
}

/* The view's place in the list, or else the stalest place. */
static struct last_outline *place_of(const struct tool_call *call)
{
    struct last_outline *last = call->options.memory->outlines, *end = last + LAST_OUTLINES_MAX - 1;
    while (last < end && !view_params_equal(&last->view, &call->options.picture.view))
        last++;
    return last;
}

/* NULL unless the client has been given the elements of the call's view. */
static const struct last_outline *last_outline(const struct tool_call *call)
{
    const struct last_outline *last = place_of(call);
    return last->outline.tree && view_params_equal(&last->view, &call->options.picture.view) ? last
                                                                                             : NULL;
}

/* Takes the outline. */
static void remember(struct tool_call *call, struct outline *outline)
{
    struct last_outline *list = call->options.memory->outlines, *place = place_of(call);
    outline_release(&place->outline);
    memmove(list + 1, list, (size_t)(place - list) * sizeof *list);
    list[0] = (struct last_outline){call->options.picture.view, *outline, call->cancellations};
    *outline = (struct outline){0};
}

void mcp_forget_outlines(struct mcp_memory *memory)
{
    for (int i = 0; i < LAST_OUTLINES_MAX; i++)
        outline_release(&memory->outlines[i].outline);
    memset(memory->outlines, 0, sizeof memory->outlines);
}

static bool has_filter(const struct target *target)
{
    return target->name[0] || target->role[0] || target->text[0] || target->title[0];
}

static int reply_with_elements(struct tool_call *call, const struct answer *answer,
                               struct error *err)
{
    bool is_filtered = has_filter(&call->arguments.target);
    /* After a cancellation, the last outline may not have arrived. */
    const struct last_outline *last = call->follows_elements ? last_outline(call) : NULL;
    bool has_last = last && last->cancellations == call->options.memory->cancellations;
    struct outline outline = {0};
    struct bytes text = {0};
    size_t max_bytes = max_bytes_of(&answer->facts);
    int status = outline_of(&outline, answer, is_filtered, err);
    if (status == 0)
        status = has_last ? outline_write_changes(&last->outline, &outline, max_bytes, &text, err)
                          : outline_write(&outline, max_bytes, &text, err);
    const char *nothing = has_last      ? "No element changed."
                          : is_filtered ? "No element matches."
                                        : "There are no elements.";
    /* After the tree's notes, the answer has one if no window has the title. */
    const char *miss = json_string_value(
        json_array_get(json_object_get(answer->json, "notes"), (size_t)answer->tree->note_count));
    if (status >= 0 && miss)
        tool_call_add_text(call, json_sprintf("No element matches: %s.", miss));
    else if (status >= 0)
        tool_call_add_text(call, text.size ? json_stringn((char *)text.data, text.size)
                                           : json_string(nothing));
    if (status >= 0 && !is_filtered)
        remember(call, &outline);
    outline_release(&outline);
    bytes_free(&text);
    return min_int(status, 0);
}

int tool_elements(struct tool_call *call, struct error *err)
{
    struct find_options options = {&call->arguments.target};
    struct job *job = find_job_new(&(struct picture_request){call->options.picture.view}, &options);
    return tool_call_await(call, job, reply_with_elements, err);
}

int tool_call_follow_elements(struct tool_call *call, struct error *err)
{
    if (call->follows_elements || call->options.why_read_only || !last_outline(call))
        return 0;
    call->follows_elements = true;
    call->arguments.target = (struct target){TARGET_ELEMENT};
    return tool_elements(call, err);
}
