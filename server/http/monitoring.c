/* /stats, /healthz, and the same figures in Prometheus's text format. */
#include <stdio.h>
#include <stdlib.h>

#include "server/http/access.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

static void write_head(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP tilecast_%s %s\n# TYPE tilecast_%s %s\n", name, help, name, type);
}

static void write_label(FILE *out, const char *before, const char *name, const char *value)
{
    fprintf(out, "%s%s=\"", before, name);
    for (const unsigned char *at = (const unsigned char *)(value ? value : ""); *at; at++) {
        if (*at == '"' || *at == '\\')
            fputc('\\', out);
        fputc(*at >= ' ' && *at <= '~' ? *at : '?', out);
    }
    fputc('"', out);
}

static void write_info(FILE *out, const struct server_status *status)
{
    write_head(out, "info", "gauge", "Always 1; the labels describe the server.");
    write_label(out, "tilecast_info{", "version", TILECAST_VERSION);
    write_label(out, ",", "source", status->source.kind);
    write_label(out, ",", "method", status->source.method);
    write_label(out, ",", "engine", status->engine_name);
    write_label(out, ",", "device", status->engine_device);
    fputs("} 1\n", out);
}

/* As Prometheus asks, the name of a counter ends in _total. The others are gauges. */
static void write_samples(FILE *out, const struct figures *figures)
{
    const struct server_status *status = &figures->status;
    const uint64_t *totals = figures->totals;
    const struct {
        const char *name, *help;
        double value;
    } samples[] = {
        {"uptime_seconds", "Time since the start.", figures->uptime_s},
        {"source_online", "1 if the source has a picture.", status->source.online},
        {"source_width_pixels", "Width of the source.", status->source.width},
        {"source_height_pixels", "Height of the source.", status->source.height},
        {"engine_fallback", "1 if the CPU stands in for CUDA.",
         status->fallback_reason.text[0] != '\0'},
        {"fps", "Changed frames a second, over the last two seconds.",
         figures->per_s[COUNTER_FRAMES]},
        {"still_seconds", "Time since the screen last changed.", figures->still_s},
        {"blank", "1 if the screen is all of one colour.", status->blank},
        {"streams", "Open streams.", figures->slots[SLOT_STREAM]},
        {"waiting_requests", "Requests that wait for a change or for stillness.",
         figures->slots[SLOT_WAITING]},
        {"views", "Views in use or cached.", status->views},
        {"history_bytes", "Memory that the replay history takes.", (double)status->history_bytes},
        {"frames_total", "Frames in which the screen changed.", (double)totals[COUNTER_FRAMES]},
        {"skipped_frames_total", "Corrupt frames of a video source.",
         (double)status->source.skipped_frames},
        {"captured_bytes_total", "Bytes taken from the source.",
         (double)totals[COUNTER_CAPTURED_BYTES]},
        {"picture_bytes_total", "Size of the coded pictures as raw RGB.",
         (double)totals[COUNTER_PICTURE_BYTES]},
        {"encoded_bytes_total", "Bytes that coding gave, before gzip.",
         (double)totals[COUNTER_ENCODED_BYTES]},
        {"sent_bytes_total", "Bytes of streams and pictures sent to clients.",
         (double)totals[COUNTER_SENT_BYTES]},
        {"uploaded_bytes_total", "Bytes copied to the GPU.", (double)status->uploaded_bytes},
        {"readback_bytes_total", "Bytes copied from the GPU.", (double)status->readback_bytes},
        {"catch_ups_total", "Times that a slow client skipped ahead.",
         (double)totals[COUNTER_CATCH_UPS]},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const char *name = samples[i].name;
        write_head(out, name, strstr(name, "_total") ? "counter" : "gauge", samples[i].help);
        fprintf(out, "tilecast_%s %.15g\n", name, samples[i].value);
    }
}

static void write_stage(FILE *out, const char *name, const struct stage_figures *stage)
{
    static const char metric[] = "tilecast_stage_duration_seconds";
    for (int i = 0; i < STAGE_BUCKETS; i++)
        fprintf(out, "%s_bucket{stage=\"%s\",le=\"%g\"} %" PRIu64 "\n", metric, name,
                (double)stage_bucket_limits_us[i] / US_PER_S, stage->buckets[i]);
    fprintf(out, "%s_bucket{stage=\"%s\",le=\"+Inf\"} %" PRIu64 "\n", metric, name, stage->count);
    fprintf(out, "%s_sum{stage=\"%s\"} %.6f\n", metric, name, (double)stage->total_us / US_PER_S);
    fprintf(out, "%s_count{stage=\"%s\"} %" PRIu64 "\n", metric, name, stage->count);
}

int monitoring_send_metrics(struct request *request, struct error *err)
{
    struct figures figures;
    stats_read(loop_stats(request->http->loop), &figures);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return error_no_memory(err);
    write_info(out, &figures.status);
    write_samples(out, &figures);
    write_head(out, "stage_duration_seconds", "histogram", "Time of one run of each stage.");
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        write_stage(out, stage_names[stage], &figures.stages[stage]);
    if (fclose(out) != 0) {
        free(text);
        return error_no_memory(err);
    }
    reply_send(request, MHD_HTTP_OK,
               response_of_text(text, "text/plain; version=0.0.4; charset=utf-8"));
    return 0;
}

int monitoring_send_stats(struct request *request, struct error *err)
{
    (void)err;
    struct figures figures;
    stats_read(loop_stats(request->http->loop), &figures);
    reply_send(request, MHD_HTTP_OK, response_of_json(figures_json(&figures)));
    return 0;
}

int monitoring_send_health(struct request *request, struct error *err)
{
    /* The cause names the display or a file, so it is for those who could read /stats. */
    bool trusted = access_check_token(request, err) == 0;
    struct figures figures;
    stats_read(loop_stats(request->http->loop), &figures);
    const struct source_status *source = &figures.status.source;
    if (!source->online) {
        *err = source->error;
        bool may_say_why = trusted && err->text[0];
        return may_say_why ? FAULT_OFFLINE : error_set(err, FAULT_OFFLINE, "the source is offline");
    }
    reply_send(request, MHD_HTTP_OK, response_of_json(json_pack("{sb}", "ok", true)));
    return 0;
}
