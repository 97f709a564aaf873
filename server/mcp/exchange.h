/* One message of the Model Context Protocol, or one batch, and its reply, whatever carries them. It
 * speaks the stateless revision, and those before it that open with `initialize`, and keeps no
 * session. */
#pragma once

#include "server/jobs/job.h"
#include "server/mcp/outline.h"

#define MCP_MESSAGE_MAX_BYTES ((size_t)(CLIPBOARD_MAX_MB + 1) << 20)
#define MCP_BATCH_MAX 32
#define LAST_PICTURES_MAX 16
#define LAST_OUTLINES_MAX 4

/* Which picture and which elements the clients of one token were last given, for each of a few
 * views, the latest first. The protocol has no session to keep that in. A zeroed struct knows of
 * none. */
struct mcp_memory {
    struct last_picture {
        struct view_params view;
        uint64_t seq;
        unsigned cancellations; /* when its call began */
    } pictures[LAST_PICTURES_MAX];
    struct last_outline {
        struct view_params view;
        struct outline outline;
        unsigned cancellations;
    } outlines[LAST_OUTLINES_MAX];
    /* Any thread adds one when a call is cancelled. Its picture may not have arrived, so those of
     * all calls that began earlier count as unknown. */
    atomic_uint cancellations;
};

/* Frees all that it holds. It can be used again. */
void mcp_forget_outlines(struct mcp_memory *memory);

struct mcp_options {
    struct picture_request picture; /* the model's view, and how to wait after its actions */
    const char *why_read_only;      /* NULL if the client may control */
    struct mcp_memory *memory;      /* borrowed */
    bool leaves_no_steps;           /* nor marks, in recordings */
    bool allows_launch;
};

/* What a request over HTTP repeats of its message. Each is NULL if it is absent. */
struct mcp_headers {
    const char *version, *method, *name;
};

enum mcp_outcome {
    MCP_ANSWERED, /* with a result or an error; or with nothing, for a notification */
    MCP_MALFORMED,
    MCP_NO_SUCH_METHOD,
};

/* What came as one: a message or an array of them, and the replies so far. */
struct mcp_batch {
    json_t *waiting, *current, *replies;
    bool is_array;
};

/* NULL gives an empty one. */
struct mcp_batch mcp_batch_of(json_t *received);
/* Takes the reply to the current message, or NULL, and lends the next. NULL at the end. */
json_t *mcp_batch_next(struct mcp_batch *batch, json_t *reply);
/* The reply to all of it: borrowed, or NULL if no message took one. */
json_t *mcp_batch_reply(const struct mcp_batch *batch);
void mcp_batch_free(struct mcp_batch *batch);

struct mcp_exchange;

/* Fills in the size and the wait that suit a model, where the view has no size. */
void mcp_default_view(struct view_params *view);
struct wait_options mcp_default_wait(void);

/* Takes a reference to the message, which may be a batch, or NULL for one that is not JSON. It
 * borrows the texts of `headers`, which is NULL for stdio. NULL if memory runs out. */
struct mcp_exchange *mcp_open(const struct mcp_options *options, json_t *message,
                              const struct mcp_headers *headers);
/* NULL is fine. */
void mcp_close(struct mcp_exchange *exchange);

/* Gives the caller a job to run, or NULL once the reply is ready. `answer` is that of the job
 * before, and NULL at first. */
struct job *mcp_next(struct mcp_exchange *exchange, const struct answer *answer);

/* Borrowed. NULL if the message takes none. */
json_t *mcp_reply(const struct mcp_exchange *exchange, enum mcp_outcome *outcome);

/* The headers that go with a message. They borrow from it. */
struct mcp_headers mcp_headers_of(const json_t *message);

/* A reply that says that the message with this id could not be passed on. */
json_t *mcp_failure(json_t *id, const struct error *why);

/* The reply to a message that needs no job, or NULL. A tool that acts is refused, with
 * `why_read_only`. The message must not call one that only reads. */
json_t *mcp_answer_at_once(json_t *message, const char *why_read_only);

/* These let a relay deny control that its token would allow. The first is false for all that is not
 * known to be harmless. The second takes the tools that act out of a reply that lists them. */
bool mcp_is_read_only(const json_t *message);
void mcp_remove_control_tools(json_t *reply);
