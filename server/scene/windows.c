#include "server/scene/windows.h"

#include <string.h>

static int find_by_title(struct scene *scene, const char *title, uint32_t *out, struct error *err)
{
    const struct screen_layout *layout;
    int status = source_describe(scene->source, &layout, err);
    if (status < 0)
        return status;
    /* Toolkits give menus and tooltips their program's name, so those come last. */
    for (int popups = 0; popups <= 1; popups++) {
        for (int i = layout->window_count - 1; i >= 0; i--) {
            const struct window *window = &layout->windows[i];
            if (window->is_popup == popups && strstr(window->title, title)) {
                *out = window->id;
                return 0;
            }
        }
    }
    return error_set(err, FAULT_NO_WINDOW, "no visible window has \"%s\" in its title", title);
}

static int check_key(struct scene *scene, const struct view_params *params, struct error *err)
{
    char key[WINDOW_KEY_SIZE];
    int status = source_window_key(scene->source, params->window, key, err);
    if (status == 0 && strcasecmp(key, params->window_key) != 0)
        return error_set(err, FAULT_NO_WINDOW, "window 0x%x has closed", params->window);
    return status;
}

int windows_find(struct scene *scene, const struct view_params *params, uint32_t *out,
                 struct error *err)
{
    *out = params->window;
    if (params->title[0])
        return find_by_title(scene, params->title, out, err);
    return params->window_key[0] ? check_key(scene, params, err) : 0;
}
