#include "server/formats/matroska.h"

#include <string.h>

enum element {
    EBML = 0x1a45dfa3,
    DOC_TYPE = 0x4282,
    SEGMENT = 0x18538067,
    INFO = 0x1549a966,
    TIMESTAMP_SCALE = 0x2ad7b1,
    TRACKS = 0x1654ae6b,
    TRACK_ENTRY = 0xae,
    TRACK_NUMBER = 0xd7,
    TRACK_TYPE = 0x83,
    DEFAULT_DURATION = 0x23e383,
    CODEC_ID = 0x86,
    VIDEO = 0xe0,
    PIXEL_WIDTH = 0xb0,
    PIXEL_HEIGHT = 0xba,
    UNCOMPRESSED_FOURCC = 0x2eb524,
    CLUSTER = 0x1f43b675,
    TIMESTAMP = 0xe7,
    SIMPLE_BLOCK = 0xa3,
};

#define NS_PER_MS UINT64_C(1000000)
#define VIDEO_TRACK_TYPE 1

/* Every size and number takes 8 bytes here. A size has a marker in its first. */
#define NUMBER_BYTES 8
#define SIZE_MARKER (UINT64_C(1) << 56)
#define UNKNOWN_SIZE (SIZE_MARKER - 1)

struct head {
    uint8_t bytes[320];
    size_t size;
};

static void store(uint8_t *at, uint64_t value, int count)
{
    for (int i = 0; i < count; i++)
        at[i] = (uint8_t)(value >> 8 * (count - 1 - i));
}

static void put(struct head *head, uint64_t value, int count)
{
    store(head->bytes + head->size, value, count);
    head->size += (size_t)count;
}

/* Returns where its contents start, for end_element. Left unended, it runs to the end of input. */
static size_t begin_element(struct head *head, enum element id)
{
    put(head, id, id >> 24 ? 4 : id >> 16 ? 3 : id >> 8 ? 2 : 1);
    put(head, SIZE_MARKER | UNKNOWN_SIZE, NUMBER_BYTES);
    return head->size;
}

/* `rest_bytes` of it follow the head. */
static void end_element(struct head *head, size_t start, size_t rest_bytes)
{
    store(head->bytes + start - NUMBER_BYTES, SIZE_MARKER | (head->size - start + rest_bytes),
          NUMBER_BYTES);
}

static void put_number(struct head *head, enum element id, uint64_t value)
{
    size_t start = begin_element(head, id);
    put(head, value, NUMBER_BYTES);
    end_element(head, start, 0);
}

static void put_bytes(struct head *head, enum element id, const char *bytes, size_t size)
{
    size_t start = begin_element(head, id);
    memcpy(head->bytes + start, bytes, size);
    head->size += size;
    end_element(head, start, 0);
}

static void put_track(struct head *head, int width, int height)
{
    size_t entry = begin_element(head, TRACK_ENTRY);
    put_number(head, TRACK_NUMBER, 1);
    put_number(head, TRACK_TYPE, VIDEO_TRACK_TYPE);
    put_number(head, DEFAULT_DURATION, MATROSKA_FRAME_MS * NS_PER_MS);
    put_bytes(head, CODEC_ID, "V_UNCOMPRESSED", strlen("V_UNCOMPRESSED"));
    size_t video = begin_element(head, VIDEO);
    put_number(head, PIXEL_WIDTH, (uint64_t)width);
    put_number(head, PIXEL_HEIGHT, (uint64_t)height);
    put_bytes(head, UNCOMPRESSED_FOURCC, "BGR\0", 4);
    end_element(head, video, 0);
    end_element(head, entry, 0);
}

int matroska_begin(struct output_file *output, int width, int height, struct error *err)
{
    struct head head = {0};
    size_t start = begin_element(&head, EBML);
    put_bytes(&head, DOC_TYPE, "matroska", strlen("matroska"));
    end_element(&head, start, 0);

    begin_element(&head, SEGMENT);
    start = begin_element(&head, INFO);
    put_number(&head, TIMESTAMP_SCALE, NS_PER_MS);
    end_element(&head, start, 0);
    start = begin_element(&head, TRACKS);
    put_track(&head, width, height);
    end_element(&head, start, 0);
    return output_write(output, head.bytes, head.size, err);
}

int matroska_add(struct output_file *output, const struct pixels *frame, int64_t time_ms,
                 struct error *err)
{
    size_t frame_bytes = 4 * (size_t)frame->width * (size_t)frame->height;
    struct head head = {0};
    size_t cluster = begin_element(&head, CLUSTER);
    put_number(&head, TIMESTAMP, (uint64_t)time_ms);
    size_t block = begin_element(&head, SIMPLE_BLOCK);
    put(&head, 0x81000080, 4); /* track 1, at the cluster's time, a key frame */
    end_element(&head, block, frame_bytes);
    end_element(&head, cluster, frame_bytes);
    int status = output_write(output, head.bytes, head.size, err);
    return status < 0 ? status : output_write(output, frame->data, frame_bytes, err);
}
