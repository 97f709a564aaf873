/* Runs the tool calls of `tilecast mcp` in their order, on a thread of its own, so that pings and
 * cancellations are read meanwhile. */
#pragma once

#include "server/stdio/responder.h"

struct call_queue;

/* Borrows the responder. */
int call_queue_start(struct call_queue **out, struct responder *responder, struct error *err);

/* Copies a message, or a batch of them. It blocks while the queue is full. */
void call_queue_add(struct call_queue *queue, const json_t *message);

/* The request with this id gets no reply, and does nothing unless it has begun to. */
void call_queue_cancel(struct call_queue *queue, const json_t *id);

/* Runs what is queued, and frees the queue. Returns the error of a reply that could not be sent. */
int call_queue_finish(struct call_queue *queue, struct error *err);

/* Writes a line to standard output, from any thread. Takes the reply, which may be NULL. */
int stdio_send(json_t *reply, struct error *err);
