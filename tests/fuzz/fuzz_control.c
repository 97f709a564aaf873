/* Reads the input as all that a client sends on the control socket, once whole and once in pieces,
 * and paces the events in it. No socket or display is involved. */
#include <assert.h>
#include <stdlib.h>
#include <zlib.h>

#include "server/control/message.h"
#include "server/control/playout.h"

#define MAX_BYTES 1000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void obey(const struct websocket_message *message, struct pacing *pacing)
{
    struct control_message read;
    struct batch batch = {0};
    struct error err;
    if (control_message_read(&read, message, &err) < 0)
        return;
    assert(read.data.size < message->payload.size);
    if (read.type == CONTROL_EVENT && control_message_batch(&read, &batch, &err) == 0) {
        struct paced_event event = {playout_role(&batch), .is_dragging = batch.count};
        int64_t now_us = later_us(pacing->arrived_us, pacing->last.played_us) + US_PER_MS;
        assert(pacing_arrive(pacing, &event, read.gap_us, now_us) >= 0);
        /* No time that a client claims can make an event wait for long. */
        assert(pacing_due_us(pacing, &event) >= now_us);
        assert(pacing_due_us(pacing, &event) < now_us + US_PER_S);
        pacing_play(pacing, &event);
        pacing_finish(pacing, pacing->last.played_us);
    }
    batch_free(&batch);
    json_decref(read.json);
}

/* Returns a checksum of the messages, and of how the reading ended. */
static uLong read_all(const uint8_t *data, size_t size, size_t piece_size)
{
    struct websocket_reader reader = {.max_bytes = MAX_BYTES};
    struct pacing pacing = {0};
    pacing_synchronize(&pacing, 1000 * US_PER_S);
    uLong sum = 0;
    int status = 0;
    for (const uint8_t *end = data + size; data < end && status >= 0;) {
        size_t left = (size_t)(end - data) < piece_size ? (size_t)(end - data) : piece_size;
        struct websocket_message message = {0};
        status = websocket_read(&reader, &data, &left, &message, &(struct error){0});
        assert(reader.message.size <= MAX_BYTES && message.payload.size <= MAX_BYTES);
        if (message.payload.size)
            sum = crc32_z(sum + message.opcode, message.payload.data, message.payload.size);
        if (message.opcode == WEBSOCKET_TEXT || message.opcode == WEBSOCKET_BINARY)
            obey(&message, &pacing);
        bytes_free(&message.payload);
    }
    websocket_reader_free(&reader);
    return sum + (status < 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    assert(read_all(data, size, size) == read_all(data, size, 1 + size % 7));
    return 0;
}
