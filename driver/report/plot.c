/* SPDX-License-Identifier: MIT */
#include "driver/report/plot.h"

#include "common/clock.h"
#include "common/size.h"

enum {
    WIDTH = 640,
    HEIGHT = 150,
    LEFT = 72,
    RIGHT = WIDTH - 8,
    TOP = 10,
    BOTTOM = HEIGHT - 22,
    LABEL_GAP = 6,
    TEXT_HEIGHT = 10,
};

static double scale(uint64_t value, uint64_t largest, int from, int to)
{
    return from + (to - from) * ((double)value / (double)largest);
}

static void write_label(FILE *stream, int x, int y, const char *anchor, const char *text)
{
    fprintf(stream, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>", x, y, anchor, text);
}

static void write_axes(struct result_sample largest, FILE *stream)
{
    const int time_baseline = BOTTOM + LABEL_GAP + TEXT_HEIGHT;
    char duration[32];
    snprintf(duration, sizeof duration, "%.1f ms", (double)largest.ns / NS_PER_MS);
    fprintf(stream, "<path class=\"axis\" d=\"M%d %dV%dH%d\"/>", LEFT, TOP, BOTTOM, RIGHT);
    write_label(stream, LEFT - LABEL_GAP, TOP + TEXT_HEIGHT / 2, "end",
                size_format(largest.bytes).text);
    write_label(stream, LEFT - LABEL_GAP, BOTTOM, "end", "0");
    write_label(stream, LEFT, time_baseline, "start", "first dispatch");
    write_label(stream, (LEFT + RIGHT) / 2, time_baseline, "middle", "scratch held over time");
    write_label(stream, RIGHT, time_baseline, "end", duration);
}

void plot_held(const struct result *result, FILE *stream)
{
    struct result_sample largest = {0};
    for (size_t i = 0; i < result->held_count; i++) {
        const struct result_sample *sample = &result->held[i];
        largest.ns = sample->ns > largest.ns ? sample->ns : largest.ns;
        largest.bytes = sample->bytes > largest.bytes ? sample->bytes : largest.bytes;
    }
    if (!largest.ns || !largest.bytes)
        return;

    fprintf(stream,
            "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Scratch held, up to %s\">", WIDTH,
            HEIGHT, size_format(largest.bytes).text);
    fprintf(stream, "<path class=\"held\" d=\"M%d %d", LEFT, BOTTOM);
    for (size_t i = 0; i < result->held_count; i++)
        fprintf(stream, "H%.1fV%.1f", scale(result->held[i].ns, largest.ns, LEFT, RIGHT),
                scale(result->held[i].bytes, largest.bytes, BOTTOM, TOP));
    fprintf(stream, "V%d\"/>", BOTTOM);
    write_axes(largest, stream);
    fputs("</svg>\n", stream);
}
