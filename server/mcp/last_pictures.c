#include "server/mcp/last_pictures.h"

#include <string.h>

static bool is_of(const struct last_picture *picture, const struct view_params *view)
{
    const struct view_params *own = &picture->view;
    return view_shape_equal(&own->shape, &view->shape) && own->window == view->window &&
           strcmp(own->monitor, view->monitor) == 0 && strcmp(own->title, view->title) == 0;
}

/* The view's place in the list, or else the stalest place. */
static size_t place_of(const struct last_pictures *last, const struct view_params *view)
{
    size_t place = 0;
    while (place < LAST_PICTURES_MAX - 1 && !is_of(&last->latest_first[place], view))
        place++;
    return place;
}

uint64_t last_pictures_find(const struct last_pictures *last, const struct view_params *view)
{
    const struct last_picture *picture = &last->latest_first[place_of(last, view)];
    return is_of(picture, view) && picture->cancellations == last->cancellations ? picture->seq : 0;
}

void last_pictures_note(struct last_pictures *last, const struct last_picture *picture)
{
    struct last_picture *list = last->latest_first;
    memmove(list + 1, list, place_of(last, &picture->view) * sizeof *list);
    list[0] = *picture;
}
