/* Reads the input as a message of the Model Context Protocol. Its jobs get made-up answers. */
#include <assert.h>

#include "server/mcp/exchange.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void converse(json_t *message, const char *why_read_only, const struct mcp_headers *headers)
{
    static uint8_t word[] = "word";
    struct picture_file file = {.bytes = {word, sizeof word - 1}};
    struct element button = {"e1", "push button", "OK", "", .parent = -1};
    struct element_tree tree = {.references = 1, .elements = &button, .count = 1};
    struct answer answer = {
        .json = json_pack("{s[{ss sb si si si si}]}", "elements", "ref", "e1", "covered", false,
                          "x", 1, "y", 2, "width", 3, "height", 4),
        .tree = &tree,
        .facts = {.seq = 7, .source = {10, 10, 1920, 1080}, .width = 1280, .height = 720},
        .file = &file,
        .clipboard = &(struct clipboard_task){.content.data = file.bytes}};
    struct mcp_options options = {.picture.wait = mcp_default_wait(),
                                  .why_read_only = why_read_only,
                                  .memory = &(struct mcp_memory){0},
                                  .allows_launch = true};
    struct mcp_exchange *exchange = mcp_open(&options, message, headers);
    assert(exchange);
    for (struct job *job = mcp_next(exchange, NULL); job; job = mcp_next(exchange, &answer))
        job_free(job);
    const json_t *reply = mcp_reply(exchange, &(enum mcp_outcome){0});
    assert(!json_is_object(reply) ||
           !json_object_get(reply, "result") != !json_object_get(reply, "error"));
    mcp_close(exchange);
    mcp_forget_outlines(options.memory);
    json_decref(answer.json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *message = json_loadb((const char *)data, size, 0, NULL);
    converse(message, NULL, NULL);
    converse(message, "no", &(struct mcp_headers){"2026-07-28", "tools/call", "zoom"});
    json_decref(message);
    return 0;
}
