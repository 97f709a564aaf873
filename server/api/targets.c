#include "server/api/targets.h"

#include <resolv.h>
#include <string.h>

#include "codec/files/picture_files.h"

struct target_json {
    struct target target;
    const json_t *image;
};

#define FIELD_OWNER struct target_json

const struct field target_fields[] = {
    {"name", NAME_MEANING, STORED_AS(TEXT, target.name)},
    {"role", ROLE_MEANING, STORED_AS(TEXT, target.role)},
    {"text", TEXT_MEANING, STORED_AS(TEXT, target.text)},
    {"ref", REF_MEANING, STORED_AS(TEXT, target.ref)},
    {"title",
     "A part of a window's title, in any case. Alone, it means that window. With the members "
     "above, it means an element in that window.",
     STORED_AS(TEXT, target.title)},
    {"image", "A PNG, in base64. Its transparent pixels match anything.", STORED_AS(STRING, image),
     .is_for_programs = true},
    {"min_score", MIN_SCORE_MEANING, STORED_AS(POSITIVE, target.min_score), .highest = 1,
     .default_text = "1", .is_for_programs = true},
    {"index", INDEX_MEANING, STORED_INT(target.index, -INDEX_MAX, INDEX_MAX)},
    {0},
};

/* Browsers give a picture as a data: URL. */
static int read_image(const json_t *image, struct bytes *out, struct error *err)
{
    const char *text = json_string_value(image), *comma = strchr(text, ',');
    if (comma && strncmp(text, "data:", strlen("data:")) == 0)
        text = comma + 1;
    int status = bytes_reserve(out, strlen(text) + 1, err);
    if (status < 0)
        return status;
    int size = b64_pton(text, out->data, out->capacity);
    if (size < 0 || !png_file_is_signed(out->data, (size_t)size))
        return error_set(err, FAULT_INVALID, "image must be a PNG file in base64");
    out->size = (size_t)size;
    return 0;
}

int target_from_json(struct target *out, const json_t *object, struct error *err)
{
    struct target_json read = {0};
    int status = fields_check_names(target_fields, object, "a target", "member", err);
    if (status == 0)
        status = fields_read_json(target_fields, object, "a target", &read, err);
    *out = read.target;
    if (status < 0)
        return status;
    out->has_index = json_is_number(json_object_get(object, "index"));
    bool is_element = out->name[0] || out->role[0] || out->text[0] || out->ref[0];
    out->kind = read.image ? TARGET_IMAGE : is_element ? TARGET_ELEMENT : TARGET_WINDOW;
    if (read.image && (is_element || out->title[0]))
        return error_set(err, FAULT_INVALID,
                         "image cannot go with name, role, text, ref or title: to search one "
                         "window, make that the view");
    if (!read.image && json_is_number(json_object_get(object, "min_score")))
        return error_set(err, FAULT_INVALID, "min_score needs image");
    if (out->kind == TARGET_WINDOW && !out->title[0])
        return error_set(err, FAULT_INVALID,
                         "a target needs name, role, text, ref, title or image");
    return read.image ? read_image(read.image, &out->image, err) : 0;
}
