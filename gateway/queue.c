#include "gateway/queue.h"

typedef struct {
    uint16_t size;
    uint16_t note;
} entry_header;

/* Frames start on a word, which copies and crypto units like. */
static size_t entry_size(size_t frame_size)
{
    return sizeof(entry_header) + ((frame_size + 3) & ~(size_t)3);
}

bool frl_queue_push(frl_queue *queue, frl_span frame, uint16_t note)
{
    const size_t size = entry_size(frame.size);
    if (queue->wrap == 0 && size > queue->capacity - queue->tail) {
        if (size > queue->head) {
            return false;
        }
        queue->wrap = queue->tail;
        queue->tail = 0;
    } else if (queue->wrap != 0 && size > queue->head - queue->tail) {
        return false;
    }
    const entry_header header = {(uint16_t)frame.size, note};
    memcpy(&queue->ring[queue->tail], &header, sizeof header);
    memcpy(&queue->ring[queue->tail + sizeof header], frame.data, frame.size);
    queue->tail += size;
    queue->count++;
    return true;
}

frl_span frl_queue_peek(const frl_queue *queue, uint16_t *note)
{
    entry_header header;
    memcpy(&header, &queue->ring[queue->head], sizeof header);
    *note = header.note;
    return (frl_span){&queue->ring[queue->head + sizeof header], header.size};
}

void frl_queue_set_note(frl_queue *queue, uint16_t note)
{
    memcpy(&queue->ring[queue->head + offsetof(entry_header, note)], &note, sizeof note);
}

void frl_queue_pop(frl_queue *queue)
{
    uint16_t note;
    queue->head += entry_size(frl_queue_peek(queue, &note).size);
    if (--queue->count == 0) {
        *queue = frl_queue_in(queue->ring, queue->capacity);
    } else if (queue->head == queue->wrap) {
        queue->head = 0;
        queue->wrap = 0;
    }
}

bool frl_queue_half_full(const frl_queue *queue)
{
    return queue->wrap + queue->tail - queue->head > queue->capacity / 2;
}

bool frl_queue_take(frl_queue *queue, frl_span *frame, uint16_t *note)
{
    if (queue->count == 0) {
        return false;
    }
    *frame = frl_queue_peek(queue, note);
    frl_queue_pop(queue);
    return true;
}
