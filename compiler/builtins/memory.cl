// Vector loads and stores, asynchronous copies and prefetching.

__for(T, ALL_TYPES) __for(N, VECTOR_LENGTHS)
T##N vload##N(size_t offset, const T *p) {
    p += offset * N;
    return (T##N)(EACH_LANE(N, READ_LANE, p));
}

__for(T, ALL_TYPES) __for(N, VECTOR_LENGTHS)
void vstore##N(T##N data, size_t offset, T *p) {
    p += offset * N;
    EACH_LANE(N, COPY_LANE, p, data);
}

__for(NAME, vload_half, vloada_half)
float NAME(size_t offset, const half *p) { return __from_half(((const ushort *)p)[offset]); }

__for(N, VECTOR_LENGTHS)
float##N vload_half##N(size_t offset, const half *p) {
    return __from_half(vload##N(offset, (const ushort *)p));
}

__for(N, VECTOR_LENGTHS)
float##N vloada_half##N(size_t offset, const half *p) {
    return __from_half(vload##N(0, (const ushort *)p + offset * vec_step(float##N)));
}

__for(NAME, vstore_half, vstorea_half) __for(MODE, ROUNDING_SUFFIXES) __for(T, FLOAT_TYPES)
void NAME##MODE(T data, size_t offset, half *p) { ((ushort *)p)[offset] = __to_half##MODE(data); }

__for(N, VECTOR_LENGTHS) __for(MODE, ROUNDING_SUFFIXES) __for(T, FLOAT_TYPES)
void vstore_half##N##MODE(T##N data, size_t offset, half *p) {
    vstore##N(__to_half##MODE(data), offset, (ushort *)p);
}

__for(N, VECTOR_LENGTHS) __for(MODE, ROUNDING_SUFFIXES) __for(T, FLOAT_TYPES)
void vstorea_half##N##MODE(T##N data, size_t offset, half *p) {
    vstore##N(__to_half##MODE(data), 0, (ushort *)p + offset * vec_step(T##N));
}

// The work-items of a group share a copy and do it at once, so waiting for it is a barrier.
// Vectors of three are copied with their padding.

__for((TO, FROM), (local, global), (global, local)) __for(T, ALL_TYPES) __for(N, ALL_LENGTHS)
event_t async_work_group_copy(TO T##N *to, const FROM T##N *from, size_t count, event_t event) {
    __group_copy((TO T *)to, 1, (const FROM T *)from, 1, count * vec_step(T##N));
    return event;
}

__for((TO, FROM, TO_STRIDE, FROM_STRIDE), (local, global, 1, stride), (global, local, stride, 1))
__for(T, ALL_TYPES) __for((N, PADDED), (, ), (2, 2), (3, 4), (4, 4), (8, 8), (16, 16))
event_t async_work_group_strided_copy(TO T##N *to, const FROM T##N *from, size_t count,
                                      size_t stride, event_t event) {
    __group_copy((TO T##PADDED *)to, TO_STRIDE, (const FROM T##PADDED *)from, FROM_STRIDE, count);
    return event;
}

// The loop counter is the same in every work-item, which keeps the accesses contiguous.
__for((TO, FROM), (local, global), (global, local)) __for(T, ALL_TYPES) __for(N, , 2, 4, 8, 16)
void __group_copy(TO T##N *to, size_t to_stride, const FROM T##N *from, size_t from_stride,
                  size_t count) {
    for (size_t first = 0; first < count; first += __group_items()) {
        size_t i = first + __own_local_index();
        if (i < count) to[i * to_stride] = from[i * from_stride];
    }
}

__for((TO, FROM), (local, global), (global, local))
event_t async_work_group_copy_2D2D(TO void *to, size_t to_offset, const FROM void *from,
                                   size_t from_offset, size_t element_bytes, size_t columns,
                                   size_t rows, size_t from_row, size_t to_row, event_t event) {
    return async_work_group_copy_3D3D(to, to_offset, from, from_offset, element_bytes, columns,
                                      rows, 1, from_row, 0, to_row, 0, event);
}

__for((TO, FROM), (local, global), (global, local))
event_t async_work_group_copy_3D3D(TO void *to, size_t to_offset, const FROM void *from,
                                   size_t from_offset, size_t element_bytes, size_t columns,
                                   size_t rows, size_t planes, size_t from_row, size_t from_plane,
                                   size_t to_row, size_t to_plane, event_t event) {
    bool in_words = ((size_t)to | (size_t)from | element_bytes) % 4 == 0;
    size_t row_bytes = columns * element_bytes;
    for (size_t z = 0; z < planes; z++)
        for (size_t y = 0; y < rows; y++) {
            TO void *target = to + (to_offset + z * to_plane + y * to_row) * element_bytes;
            const FROM void *source =
                from + (from_offset + z * from_plane + y * from_row) * element_bytes;
            if (in_words) __group_copy((TO uint *)target, 1, (FROM uint *)source, 1, row_bytes / 4);
            else __group_copy((TO uchar *)target, 1, (FROM uchar *)source, 1, row_bytes);
        }
    return event;
}

void wait_group_events(int count, event_t *events) { __ir_barrier(); }

// A hint that the CPU's own prefetcher makes needless.
void prefetch(const global void *p, size_t count) {}
