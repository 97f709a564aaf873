#include "server/loop/outflow.h"

#include <string.h>

void outflow_start(struct outflow *flow, enum form form)
{
    *flow = (struct outflow){
        .form = form, .at = gzip_header, .left = form == FORM_GZIP ? GZIP_HEADER_BYTES : 0};
}

void outflow_release(struct outflow *flow)
{
    packet_unref(&flow->packet);
}

void outflow_load(struct outflow *flow, struct packet *packet)
{
    flow->packet = packet;
    flow->at = packet_data(packet, flow->form);
    flow->left = packet->sizes[flow->form];
    if (flow->form == FORM_GZIP)
        flow->sum = gzip_sum_join(flow->sum, packet->sum);
}

void outflow_finish(struct outflow *flow)
{
    flow->finished = true;
    if (flow->form != FORM_GZIP)
        return;
    gzip_trailer(flow->sum, flow->trailer);
    flow->at = flow->trailer;
    flow->left = GZIP_TRAILER_BYTES;
}

size_t outflow_read(struct outflow *flow, uint8_t *buffer, size_t capacity)
{
    size_t size = flow->left < capacity ? flow->left : capacity;
    if (size == 0)
        return 0;
    memcpy(buffer, flow->at, size);
    flow->at += size;
    flow->left -= size;
    if (flow->left == 0)
        packet_unref(&flow->packet);
    return size;
}
