#include <math.h>

#include "base/clock.h"
#include "server/api/json_text.h"
#include "server/resources/stats.h"

static double to_thousandths(double value)
{
    return round(value * 1000) / 1000;
}

static json_t *source_json(const struct source_status *source)
{
    json_t *fallbacks = json_array();
    for (size_t i = 0; i < COUNT_OF(source->fallbacks) && source->fallbacks[i]; i++)
        json_array_append_new(fallbacks, json_string(source->fallbacks[i]));
    return json_pack("{ss sb si si ss? so so sb sI}", "kind", source->kind, "online",
                     source->online, "width", source->width, "height", source->height, "method",
                     source->method, "error", json_of_error(&source->error), "fallbacks", fallbacks,
                     "ended", source->ended, "skipped_frames", (json_int_t)source->skipped_frames);
}

static json_t *engine_json(const struct server_status *status)
{
    return json_pack(
        "{ss ss so sI sI}", "name", status->engine_name, "device", status->engine_device,
        "fallback_reason", json_of_error(&status->fallback_reason), "uploaded_bytes",
        (json_int_t)status->uploaded_bytes, "readback_bytes", (json_int_t)status->readback_bytes);
}

static json_t *throughput_json(const double per_s[COUNTER_COUNT])
{
    double encoded = per_s[COUNTER_ENCODED_BYTES];
    double ratio = encoded > 0 ? per_s[COUNTER_PICTURE_BYTES] / encoded : 0;
    return json_pack("{sI sI sI sf}", "captured_bytes_per_s",
                     llround(per_s[COUNTER_CAPTURED_BYTES]), "encoded_bytes_per_s",
                     llround(encoded), "sent_bytes_per_s", llround(per_s[COUNTER_SENT_BYTES]),
                     "compression_ratio", to_thousandths(ratio));
}

static json_t *totals_json(const uint64_t totals[COUNTER_COUNT])
{
    return json_pack("{sI sI sI}", "captured_bytes", (json_int_t)totals[COUNTER_CAPTURED_BYTES],
                     "encoded_bytes", (json_int_t)totals[COUNTER_ENCODED_BYTES], "sent_bytes",
                     (json_int_t)totals[COUNTER_SENT_BYTES]);
}

static json_t *stages_json(const struct stage_figures stages[STAGE_COUNT])
{
    json_t *json = json_object();
    for (int i = 0; i < STAGE_COUNT; i++) {
        json_object_set_new(json, stage_names[i],
                            json_pack("{sf sf sI}", "p50", (double)stages[i].p50_us / US_PER_MS,
                                      "p99", (double)stages[i].p99_us / US_PER_MS, "count",
                                      (json_int_t)stages[i].count));
    }
    return json;
}

static json_t *clients_json(const struct figures *figures)
{
    return json_pack("{si si si sI}", "drafted", figures->status.drafted_clients, "streams",
                     figures->slots[SLOT_STREAM], "waiting", figures->slots[SLOT_WAITING],
                     "catch_ups", (json_int_t)figures->totals[COUNTER_CATCH_UPS]);
}

static json_t *history_json(const struct server_status *status)
{
    if (!status->history_s)
        return json_null();
    return json_pack("{si sI}", "seconds", status->history_s, "bytes",
                     (json_int_t)status->history_bytes);
}

json_t *holder_json(const struct holder *holder)
{
    return holder->id ? json_pack("{si ss}", "id", holder->id, "name", holder->name) : json_null();
}

json_t *figures_json(const struct figures *figures)
{
    const struct server_status *status = &figures->status;
    return json_pack(
        "{ss sf so sb s{sb sb} so sf sI sf sb ss? sb so so so so so si so}", "version",
        TILECAST_VERSION, "uptime_s", to_thousandths(figures->uptime_s), "source",
        source_json(&status->source), "confined", status->confined, "view", "gray",
        status->view.gray, "cursor", status->view.cursor, "engine", engine_json(status), "fps",
        to_thousandths(figures->per_s[COUNTER_FRAMES]), "frames",
        (json_int_t)figures->totals[COUNTER_FRAMES], "still_s", to_thousandths(figures->still_s),
        "blank", status->blank, "blanked_by", status->source.blanked_by, "control", status->control,
        "holder", holder_json(&figures->holder), "throughput", throughput_json(figures->per_s),
        "totals", totals_json(figures->totals), "stages_ms", stages_json(figures->stages),
        "clients", clients_json(figures), "views", status->views, "history", history_json(status));
}
