#include "server/fanout/packet_reader.h"

#include <string.h>

void packet_reader_start(struct packet_reader *reader, enum form form)
{
    *reader = (struct packet_reader){
        .form = form, .at = gzip_header, .left = form == FORM_GZIP ? GZIP_HEADER_BYTES : 0};
}

void packet_reader_release(struct packet_reader *reader)
{
    packet_unref(&reader->packet);
}

void packet_reader_load(struct packet_reader *reader, struct packet *packet)
{
    reader->packet = packet;
    reader->at = packet_data(packet, reader->form);
    reader->left = packet->sizes[reader->form];
    if (reader->form == FORM_GZIP)
        reader->sum = gzip_sum_join(reader->sum, packet->sum);
}

void packet_reader_finish(struct packet_reader *reader)
{
    reader->finished = true;
    if (reader->form != FORM_GZIP)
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
