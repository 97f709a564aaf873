/* Reads the input as the view parameters of a query, and as a settings file. It opens no file and
 * looks no name up. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/pixels.h"
#include "server/settings/assignments.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Pairs of NAME=VALUE, each ended by a zero byte. */
struct query {
    char *start, *end;
};

static const char *look_up(void *context, const char *name, int index)
{
    const struct query *query = context;
    size_t length = strlen(name);
    for (const char *pair = query->start; pair < query->end; pair += strlen(pair) + 1) {
        if (strncmp(pair, name, length) == 0 && pair[length] == '=' && index-- == 0)
            return pair + length + 1;
    }
    return NULL;
}

/* Whatever is accepted must give a picture within the screen and the limits, or a refusal. */
static void check_view(const struct view_params *view)
{
    const struct rect screen = {1920, 0, 1023, 767};
    struct view_geometry geometry;
    struct error err;
    assert(!(view->monitor[0] && view->window));
    assert(view->fps >= 0 && view->fps <= FPS_MAX);
    if (view_shape_resolve(&view->shape, screen, &geometry, &err) < 0)
        return;
    assert(rect_equal(rect_intersect(geometry.source, screen), geometry.source));
    assert(pixels_check_size(geometry.width, geometry.height, &err) == 0);
}

static void read_as_settings(const char *text)
{
    struct assignments list = {.origin = FROM_FILE, .path = "input"};
    struct settings settings = {0};
    struct error err;
    if (assignments_read_file(&list, text, COMMAND_SERVE, &err) == 0 &&
        assignments_apply(&list, &settings, &err) == 0)
        check_view(&settings.view);
    else
        assert(strncmp(err.text, "input:", strlen("input:")) == 0);
    settings_free(&settings);
    assignments_free(&list);
}

static void read_as_query(char *text)
{
    struct query query = {text, strchr(text, '\0')};
    for (char *at = text; (at = strchr(at, '&'));)
        *at++ = '\0';
    struct view_params view = {0};
    struct error err;
    if (view_params_parse(&view, look_up, &query, &err) == 0) {
        check_view(&view);
        return;
    }
    for (const char *at = err.text; *at; at++) /* it goes into JSON as it is */
        assert(*at >= ' ' && *at <= '~');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    assert(text);
    read_as_settings(text);
    read_as_query(text);
    free(text);
    return 0;
}
