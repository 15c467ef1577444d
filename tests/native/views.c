// C's side of linalg views: functions that read descriptors, and a linalg library that marks its results.
#include <stdint.h>

typedef struct { void *base; float *aligned; int64_t size; } Buffer;
typedef struct { int64_t min, max, step; } Range;
typedef struct { float *data; int64_t offset; } Scalar;
typedef struct { float *data; int64_t offset, sizes[1], strides[1]; } Vector;
typedef struct { float *data; int64_t offset, sizes[2], strides[2]; } Matrix;

// The elements in row-major order, as the pairs of digits of one number.
int64_t digits(const Matrix *m) {
    int64_t number = 0;
    for (int64_t i = 0; i < m->sizes[0]; i++)
        for (int64_t j = 0; j < m->sizes[1]; j++)
            number = 100 * number + (int64_t)m->data[m->offset + i * m->strides[0] + j * m->strides[1]];
    return number;
}

int64_t describe(const Buffer *buffer, const Range *range) {
    return (uintptr_t)buffer->aligned % 256 ? -1 : 1000 * buffer->size + 100 * range->min + 10 * range->max + range->step;
}

void diagonal(Vector *result, const Matrix *m) {
    *result = (Vector){m->data, m->offset, {m->sizes[0]}, {m->strides[0] + m->strides[1]}};
}

// How many calls have found the stack at another depth than the call before.
int64_t stack_moves(const Matrix *m) {
    static void *last;
    static int64_t moves = -1;
    moves += last != __builtin_frame_address(0);
    last = __builtin_frame_address(0);
    return moves;
}

void linalg_fill_viewf32_f32(Scalar *out, float value) { out->data[out->offset] = value + 1000; }

void linalg_dot_viewxf32_viewxf32_viewf32(Vector *a, Vector *b, Scalar *sum) {
    for (int64_t i = 0; i < a->sizes[0]; i++)
        sum->data[sum->offset] -= a->data[a->offset + i * a->strides[0]] * b->data[b->offset + i * b->strides[0]];
}
