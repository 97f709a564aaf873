/* libtilecast-server: serves a program's own frames as a URL, and records them.
 *
 * The server works on threads of its own. It prints nothing, and changes no signal handler. Errors
 * are as in tilecast.h. This library also has all of libtilecast. */
#ifndef TILECAST_SERVER_H
#define TILECAST_SERVER_H

#include "tilecast.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct tilecast_server;

/* `settings` is NULL, or strings such as "listen=0" and "gray" up to a NULL. They are the flags of
 * `tilecast serve` without their dashes, and "output=FILE" to record. TILECAST_ variables apply
 * too. */
int tilecast_server_start(struct tilecast_server **out, const char *const *settings,
                          struct tilecast_error *error);

/* It has a token only if the server had to make one. */
const char *tilecast_server_url(const struct tilecast_server *server);

/* Copies one picture, of any size, without its alpha. Host memory has been read when this returns.
 * Device memory is read after the work now queued on `cuda_stream` and before any queued on it
 * later. It waits for no client, but a recording keeps every frame, and can hold it up.
 *
 * If the recording has failed, this returns that error once, and the server goes on without it.
 * One thread at a time may call this or the next. */
int tilecast_server_show(struct tilecast_server *server, const struct tilecast_array *frame,
                         struct tilecast_error *error);

/* Waits until the last frame has been read, for a caller that cannot name the stream which will
 * next use its memory. */
int tilecast_server_synchronize(struct tilecast_server *server, struct tilecast_error *error);

/* Labels the last frame in streams and recordings, or the first if none has been shown. The text is
 * UTF-8. From any thread. */
int tilecast_server_mark(struct tilecast_server *server, const char *text,
                         struct tilecast_error *error);

/* What /snapshot.png would give. Release its data with free. From any thread. */
int tilecast_server_snapshot(struct tilecast_server *server, struct tilecast_bytes *png,
                             struct tilecast_error *error);

/* Stops the server, finishes its recording and frees it, on failure too. An error says what is
 * missing from the recording, or what had stopped the server. NULL is fine. */
int tilecast_server_stop(struct tilecast_server *server, struct tilecast_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
