/* Passes a program's own frames to a source, through three buffers. The program draws into the back
 * one, the source reads the front one, and the third holds the newest frame until it is taken. */
#pragma once

#include "codec/engine.h"

struct swap_chain;

struct swap_buffer {
    struct engine *engine; /* the program's, which the picture and the fence belong to */
    struct pixels picture;
    struct fence *fence; /* after the drawing, on a GPU */
    int gpu;
    int64_t time_us;
};

/* With `keeps_every_frame`, a frame waits until the one before is taken. Else it replaces it. */
int swap_chain_new(struct swap_chain **out, bool keeps_every_frame, struct error *err);
/* After its source is closed, and before the engines are. NULL is fine. */
void swap_chain_free(struct swap_chain *chain);

/* From any thread. */
void swap_chain_allow_skipping(struct swap_chain *chain);

/* The program's side, for one thread at a time: take the back buffer, draw all of it, and present
 * it. Presenting gives FAULT_CANCELLED once the source is closed. */
int swap_chain_back(struct swap_chain *chain, struct engine *engine, int width, int height,
                    struct swap_buffer **out, struct error *err);
int swap_chain_present(struct swap_chain *chain, struct error *err);
