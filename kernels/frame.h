/* SPDX-License-Identifier: MIT */
/*
 * Fills and checks a frame. The loops run on wave-uniform indices in unrolled chunks, so accesses
 * coalesce and a word costs about four arithmetic instructions. A Frame type gives the accesses.
 */
#ifndef KERNELS_FRAME_H
#define KERNELS_FRAME_H

#include "kernels/lane.h"

/* Words [first, first + count) of a frame, which hold the lane's values from `ordinal` on. */
struct span {
    word first, count, ordinal;
};

template <word Chunk> struct word_frame {
    static constexpr word chunk = Chunk;
    word *words;

    template <word Count> INLINE void store(word index, const word (&values)[Count]) const
    {
#pragma unroll
        for (word i = 0; i < Count; i++)
            (words + index)[i] = values[i];
    }

    template <word Count> INLINE void load(word index, word (&values)[Count]) const
    {
#pragma unroll
        for (word i = 0; i < Count; i++)
            values[i] = (words + index)[i];
    }
};

template <word Count, class Frame> INLINE void fill_chunk(Frame frame, word index, word value)
{
    word values[Count];
#pragma unroll
    for (word i = 0; i < Count; i++)
        values[i] = value + i * ABI_PATTERN_STEP;
    frame.store(index, values);
}

template <word Count, class Frame>
INLINE void check_chunk(lane &self, Frame frame, word index, word ordinal)
{
    word observed[Count], difference = 0, value = lane_value(self, ordinal);
    frame.load(index, observed);
#pragma unroll
    for (word i = 0; i < Count; i++) {
        difference |= observed[i] ^ (value + i * ABI_PATTERN_STEP);
        self.sum += observed[i];
    }
    if (__builtin_expect(opaque(difference) == 0, 1))
        return;

    /* From the registers: by now a racing wave may have changed the frame again. */
#pragma unroll 1
    for (word i = 0; i < Count; i++) {
        if (observed[0] != lane_value(self, ordinal + i))
            lane_note_mismatch(self, ordinal + i, observed[0]);
#pragma unroll
        for (word next = 1; next < Count; next++)
            observed[next - 1] = observed[next];
    }
}

template <class Frame> INLINE void fill_span(const lane &self, Frame frame, span part)
{
    word done = 0;
#pragma unroll 1
    for (; done + Frame::chunk <= part.count; done += Frame::chunk)
        fill_chunk<Frame::chunk>(frame, part.first + done, lane_value(self, part.ordinal + done));
#pragma unroll 1
    for (; done < part.count; done++)
        fill_chunk<1>(frame, part.first + done, lane_value(self, part.ordinal + done));
}

template <class Frame> INLINE void check_span(lane &self, Frame frame, span part)
{
    word done = 0;
#pragma unroll 1
    for (; done + Frame::chunk <= part.count; done += Frame::chunk)
        check_chunk<Frame::chunk>(self, frame, part.first + done, part.ordinal + done);
#pragma unroll 1
    for (; done < part.count; done++)
        check_chunk<1>(self, frame, part.first + done, part.ordinal + done);
}

INLINE void flip_if_asked(const lane &self, const kernel_arguments &arguments, word *last_word)
{
    if (self.index == arguments.flip_lane)
        *last_word ^= 1;
}

/* Writes two spans through one view of a frame, holds, and reads them through another. */
template <class Writer, class Reader>
INLINE void exercise(lane &self, const kernel_arguments &arguments, Writer writer, Reader reader,
                     span first, span second)
{
#pragma unroll 1
    for (word part = 0; part < 2; part++)
        fill_span(self, writer, part ? second : first);
    lane_hold(self, arguments);
    flip_if_asked(self, arguments, writer.words + arguments.words - 1);
#pragma unroll 1
    for (word part = 0; part < 2; part++)
        check_span(self, reader, part ? second : first);
}

/* The head and tail that the host asked for. */
template <class Writer, class Reader>
INLINE void exercise(lane &self, const kernel_arguments &arguments, Writer writer, Reader reader)
{
    exercise(self, arguments, writer, reader, {0, arguments.head, 0},
             {arguments.words - arguments.tail, arguments.tail, arguments.head});
}

#endif
