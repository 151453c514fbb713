/* A block is a run of steps. Each has a byte with two lengths, some literal bytes, and the distance
 * back to a match; the last step has no match. A length of 15 goes on in further bytes. */
#include "lz4.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MIN_MATCH = 4,
    LONG_LENGTH = 15,
    WINDOW = 1 << 16,
    LAST_LITERALS = 5,     /* the format ends every block with so many */
    LAST_MATCH_START = 12, /* and starts no match nearer the end than this */
    HASH_BITS = 16,
    TRIES = 64,
};

/* Chains of the earlier places that start with the same bytes. A place is kept plus one. */
typedef struct history {
    size_t latest[1 << HASH_BITS], previous[WINDOW];
} history;

typedef struct match {
    size_t distance, length;
} match;

static void remember(history *h, const uint8_t *data, size_t at)
{
    uint32_t word =
        data[at] | data[at + 1] << 8 | data[at + 2] << 16 | (uint32_t)data[at + 3] << 24;
    size_t *latest = &h->latest[word * 0x9e3779b1 >> (32 - HASH_BITS)];
    h->previous[at % WINDOW] = *latest;
    *latest = at + 1;
}

/* For a place that has just been remembered. */
static match longest_match(const history *h, const uint8_t *data, size_t at, size_t end)
{
    match best = {0};
    size_t place = at;
    for (int tries = 0; tries < TRIES && h->previous[place % WINDOW]; tries++) {
        place = h->previous[place % WINDOW] - 1;
        if (at - place >= WINDOW)
            break;
        size_t length = 0;
        while (at + length < end && data[place + length] == data[at + length])
            length++;
        if (length > best.length)
            best = (match){at - place, length};
    }
    return best;
}

static uint8_t *put_length(uint8_t *out, size_t length)
{
    if (length < LONG_LENGTH)
        return out;
    for (length -= LONG_LENGTH; length >= UINT8_MAX; length -= UINT8_MAX)
        *out++ = UINT8_MAX;
    *out = length;
    return out + 1;
}

static uint8_t *put_step(uint8_t *out, const uint8_t *literals, size_t count, match m)
{
    size_t extra = m.length ? m.length - MIN_MATCH : 0;
    *out = MIN(count, LONG_LENGTH) << 4 | MIN(extra, LONG_LENGTH);
    out = mempcpy(put_length(out + 1, count), literals, count);
    if (!m.length)
        return out;
    out[0] = m.distance & UINT8_MAX;
    out[1] = m.distance >> 8;
    return put_length(out + 2, extra);
}

void *lz4_compress(const void *data, size_t bytes, size_t *block_bytes)
{
    const uint8_t *in = data;
    history *h = calloc(1, sizeof *h);
    uint8_t *block = h ? malloc(lz4_bound(bytes)) : NULL, *out = block;
    size_t written = 0;
    for (size_t at = 0; block && at + LAST_MATCH_START <= bytes; at++) {
        remember(h, in, at);
        match m = at < written ? (match){0} : longest_match(h, in, at, bytes - LAST_LITERALS);
        if (m.length >= MIN_MATCH) {
            out = put_step(out, in + written, at - written, m);
            written = at + m.length;
        }
    }
    if (block)
        *block_bytes = put_step(out, in + written, bytes - written, (match){0}) - block;
    free(h);
    return block;
}

static inline size_t take_length(const uint8_t **in, const uint8_t *end, size_t length)
{
    for (bool goes_on = length == LONG_LENGTH; goes_on && *in < end; ++*in) {
        length += **in;
        goes_on = **in == UINT8_MAX;
    }
    return length;
}

/* Most runs are short, and copying a fixed size is several times as quick as calling memcpy. So
 * many bytes as `room` may be read and written. */
static inline void copy_run(uint8_t *to, const uint8_t *from, size_t count, size_t room)
{
    enum { SHORT_RUN = 16 };
    if (count <= SHORT_RUN && room >= SHORT_RUN)
        memcpy(to, from, SHORT_RUN);
    else
        memcpy(to, from, count);
}

bool lz4_expand(const void *block, size_t block_bytes, void *data, size_t bytes)
{
    const uint8_t *in = block, *end = in + block_bytes;
    uint8_t *out = data;
    for (size_t done = 0; in < end;) {
        uint8_t lengths = *in++;
        size_t count = take_length(&in, end, lengths >> 4);
        size_t room = MIN((size_t)(end - in), bytes - done);
        if (count > room)
            return false;
        copy_run(out + done, in, count, room);
        in += count;
        done += count;
        if (end - in < 2)
            return in == end && done == bytes;

        size_t distance = in[0] | in[1] << 8;
        in += 2;
        count = take_length(&in, end, lengths & LONG_LENGTH) + MIN_MATCH;
        if (distance == 0 || distance > done || count > bytes - done)
            return false;
        /* A match may run into its own output, which repeats it. */
        for (size_t part; count > 0; count -= part, done += part) {
            part = MIN(count, distance);
            copy_run(out + done, out + done - distance, part, MIN(distance, bytes - done));
        }
    }
    return false;
}
