#include "server/formats/chapters.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int chapters_open(struct chapters *chapters, const char *path, struct error *err)
{
    static const char signature[] = ";FFMETADATA1\n";
    int status = output_open_scratch(&chapters->file, path, err);
    return status < 0 ? status : output_write(&chapters->file, signature, strlen(signature), err);
}

void chapters_close(struct chapters *chapters)
{
    output_abandon(&chapters->file);
}

/* Moves `end_ms` on if it must, because an MP4 cannot hold a chapter of no length. */
static int end_chapter(struct chapters *chapters, int64_t *end_ms, struct error *err)
{
    if (*end_ms <= chapters->start_ms)
        *end_ms = chapters->start_ms + 1;
    char text[sizeof chapters->title + 128];
    int length =
        snprintf(text, sizeof text,
                 "[CHAPTER]\nTIMEBASE=1/1000\nSTART=%" PRId64 "\nEND=%" PRId64 "\ntitle=%s\n",
                 chapters->start_ms, *end_ms, chapters->title);
    return output_write(&chapters->file, text, (size_t)length, err);
}

static void set_title(struct chapters *chapters, const char *title)
{
    char *to = chapters->title;
    for (; *title; title++) {
        if (strchr("=;#\\", *title))
            *to++ = '\\';
        *to++ = (char)((unsigned char)*title < ' ' ? ' ' : *title);
    }
    *to = '\0';
}

int chapters_add(struct chapters *chapters, int64_t time_ms, const char *title, struct error *err)
{
    if (!chapters->any) /* an MP4's first chapter starts at 0, whatever it is told */
        set_title(chapters, "Start");
    int status = chapters->any || time_ms > 0 ? end_chapter(chapters, &time_ms, err) : 0;
    chapters->any = true;
    chapters->start_ms = time_ms;
    set_title(chapters, title);
    return status;
}

int chapters_finish(struct chapters *chapters, int64_t *end_ms, struct error *err)
{
    int status = chapters->any ? end_chapter(chapters, end_ms, err) : 0;
    lseek(chapters->file.fd, 0, SEEK_SET);
    return status;
}
