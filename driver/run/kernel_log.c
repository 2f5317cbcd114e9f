/* SPDX-License-Identifier: MIT */
#include "driver/run/kernel_log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/words.h"

enum {
    /* The device gives one whole message per read, and refuses a smaller buffer. */
    MESSAGE_BYTES = 8192,
    /* A fault storm repeats itself, and may not end; its first lines are the ones that tell. */
    MAX_LINES = 100,
    MAX_READS = 100000,
};

int kernel_log_open(const char *device)
{
    const int log = open(device, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (log >= 0)
        lseek(log, 0, SEEK_END);
    return log;
}

/* A message is "priority,sequence,time,flags;text", then indented lines of metadata. */
static void keep_gpu_lines(char *messages, struct words *lines)
{
    for (const char *line; (line = strsep(&messages, "\n"));) {
        const char *text = strchr(line, ';');
        if (text && *line != ' ' && (strcasestr(text, "amdgpu") || strcasestr(text, "kfd")))
            words_add(lines, text + 1);
    }
}

char *kernel_log_close(int log)
{
    if (log < 0)
        return NULL;
    struct words lines = {0};
    for (size_t reads = 0; reads < MAX_READS && lines.count < MAX_LINES; reads++) {
        char message[MESSAGE_BYTES + 1];
        const ssize_t length = read(log, message, MESSAGE_BYTES);
        if (length < 0 && errno == EPIPE) /* overwritten before we came to it */
            continue;
        if (length <= 0)
            break;
        message[length] = '\0';
        keep_gpu_lines(message, &lines);
    }
    close(log);
    char *text = lines.count ? words_join(&lines, "\n") : NULL;
    words_free(&lines);
    return text;
}
