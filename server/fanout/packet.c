#include "server/fanout/packet.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

#define MALLOC_OVERHEAD_BYTES 16

void packer_release(struct packer *packer)
{
    if (packer->gzipper)
        gzipper_free(packer->gzipper);
    bytes_free(&packer->scratch);
    *packer = (struct packer){0};
}

void packet_charge(struct packet *packet, struct account *account)
{
    packet->account = account;
    if (account)
        account->bytes += packet_footprint(packet);
}

static struct packet *allocate(struct account *account, size_t plain_size, size_t gzip_size,
                               struct error *err)
{
    struct packet *packet = malloc(sizeof *packet + plain_size + gzip_size);
    if (!packet) {
        error_no_memory(err);
        return NULL;
    }
    *packet = (struct packet){.references = 1, .sizes = {plain_size, gzip_size}};
    packet_charge(packet, account);
    return packet;
}

static int gzip_to_scratch(struct packer *packer, struct message message, struct error *err)
{
    int status = packer->gzipper ? 0 : gzipper_new(&packer->gzipper, err);
    return status < 0 ? status : gzip_message(packer->gzipper, message, &packer->scratch, err);
}

struct packet *packet_of_message(struct packer *packer, struct message message, unsigned encodings,
                                 int64_t time_us, struct error *err)
{
    bool gzipped = encodings & ENCODING_BIT(ENCODING_GZIP);
    packer->scratch.size = 0;
    if (gzipped && gzip_to_scratch(packer, message, err) < 0)
        return NULL;
    size_t plain_size = encodings & ENCODING_BIT(ENCODING_PLAIN) ? message.size : 0;
    struct packet *packet = allocate(packer->account, plain_size, packer->scratch.size, err);
    if (!packet)
        return NULL;
    packet->time_us = time_us;
    packet->date_offset_us = clock_date_offset_us();
    uint8_t type = message.data[0];
    packet->is_mark = type == MESSAGE_MARK || type == MESSAGE_STEP || type == MESSAGE_EVENT;
    packet->is_private = format_is_private(type);
    memcpy(packet->data, message.data, plain_size);
    if (gzipped) {
        memcpy(packet->data + plain_size, packer->scratch.data, packer->scratch.size);
        packet->sum = gzip_sum_of(message);
    }
    return packet;
}

struct packet *packet_of_written(struct packer *packer, int status, struct bytes *written,
                                 int64_t time_us, struct error *err)
{
    struct message message = {.data = written->data, .size = written->size};
    struct packet *packet =
        status < 0 ? NULL : packet_of_message(packer, message, EVERY_ENCODING, time_us, err);
    bytes_free(written);
    return packet;
}

struct packet *packet_of_heartbeat(struct packer *packer, int64_t time_us, enum stream_state state,
                                   const char *reason, struct error *err)
{
    struct bytes written = {0};
    int status = message_heartbeat(&written, time_us, state, reason, err);
    return packet_of_written(packer, status, &written, time_us, err);
}

/* As packet_of_written, but it compresses nothing. */
static struct packet *packet_of_stored(int status, struct bytes *written)
{
    struct error err;
    struct message message = {written->data, written->size, 0};
    struct packet *packet =
        status == 0 ? allocate(NULL, message.size, GZIP_STORED_BYTES + message.size, &err) : NULL;
    if (packet) {
        gzip_store(message, mempcpy(packet->data, message.data, message.size));
        packet->sum = gzip_sum_of(message);
    }
    bytes_free(written);
    return packet;
}

struct packet *packet_of_tally(const struct tally *tally)
{
    struct bytes written = {0};
    return packet_of_stored(message_tally(&written, tally, &(struct error){0}), &written);
}

struct packet *packet_of_loss(const char *text)
{
    struct bytes written = {0};
    return packet_of_stored(message_loss(&written, text, &(struct error){0}), &written);
}

struct packet *packet_of_opening(struct packer *packer, bool is_recorded, struct error *err)
{
    struct bytes written = {0};
    int status = bytes_append(&written, message_signature().data, message_signature().size, err);
    if (status == 0 && is_recorded)
        status = bytes_append(&written, message_recording().data, message_recording().size, err);
    return packet_of_written(packer, status, &written, 0, err);
}

struct packet *packet_of_bytes(struct packer *packer, const char *prefix, const struct bytes *bytes,
                               const char *suffix, struct error *err)
{
    size_t before = strlen(prefix), after = strlen(suffix);
    struct packet *packet = allocate(packer->account, before + bytes->size + after, 0, err);
    if (!packet)
        return NULL;
    uint8_t *at = mempcpy(packet->data, prefix, before);
    mempcpy(bytes->size ? mempcpy(at, bytes->data, bytes->size) : at, suffix, after);
    return packet;
}

struct packet *packet_copy_gzipped(const struct packet *packet, struct error *err)
{
    struct packet *copy = allocate(NULL, 0, packet->sizes[ENCODING_GZIP], err);
    if (!copy)
        return NULL;
    copy->time_us = packet->time_us;
    copy->date_offset_us = packet->date_offset_us;
    copy->outage_date_us = packet->outage_date_us;
    copy->is_mark = packet->is_mark;
    copy->is_private = packet->is_private;
    copy->sum = packet->sum;
    memcpy(copy->data, packet_data(packet, ENCODING_GZIP), packet->sizes[ENCODING_GZIP]);
    return copy;
}

struct packet *packet_ref(struct packet *packet)
{
    packet->references++;
    return packet;
}

void packet_unref(struct packet **packet)
{
    if (*packet && --(*packet)->references == 0) {
        if ((*packet)->account)
            (*packet)->account->bytes -= packet_footprint(*packet);
        free(*packet);
    }
    *packet = NULL;
}

const uint8_t *packet_data(const struct packet *packet, enum encoding encoding)
{
    return packet->data + (encoding == ENCODING_GZIP ? packet->sizes[ENCODING_PLAIN] : 0);
}

size_t packet_footprint(const struct packet *packet)
{
    return MALLOC_OVERHEAD_BYTES + sizeof *packet + packet->sizes[ENCODING_PLAIN] +
           packet->sizes[ENCODING_GZIP];
}

bool packet_list_add(struct packet_list *list, struct packet *packet)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 16;
        struct packet **items = reallocarray(list->items, capacity, sizeof(struct packet *));
        if (!items)
            return false;
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = packet_ref(packet);
    return true;
}

void packet_list_free(struct packet_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        packet_unref(&list->items[i]);
    free(list->items);
    *list = (struct packet_list){0};
}

void packet_reader_start(struct packet_reader *reader, enum encoding encoding)
{
    *reader = (struct packet_reader){.encoding = encoding,
                                     .at = gzip_header,
                                     .left = encoding == ENCODING_GZIP ? GZIP_HEADER_BYTES : 0};
}

void packet_reader_load(struct packet_reader *reader, struct packet *packet)
{
    reader->packet = packet;
    reader->at = packet_data(packet, reader->encoding);
    reader->left = packet->sizes[reader->encoding];
    if (reader->encoding == ENCODING_GZIP)
        reader->sum = gzip_sum_join(reader->sum, packet->sum);
}

void packet_reader_finish(struct packet_reader *reader)
{
    reader->finished = true;
    if (reader->encoding != ENCODING_GZIP)
        return;
    gzip_trailer(reader->sum, reader->trailer);
    reader->at = reader->trailer;
    reader->left = GZIP_TRAILER_BYTES;
}

size_t packet_reader_read(struct packet_reader *reader, uint8_t *buffer, size_t capacity)
{
    size_t size = reader->left < capacity ? reader->left : capacity;
    if (size == 0)
        return 0;
    memcpy(buffer, reader->at, size);
    reader->at += size;
    reader->left -= size;
    if (reader->left == 0)
        packet_unref(&reader->packet);
    return size;
}
