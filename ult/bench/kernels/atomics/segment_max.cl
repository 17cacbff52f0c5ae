// The greatest value of each of many labels.
//! small n=64*K labels=1000
//! large n=2*M labels=50000
//! in label = int(n) random(0, labels)
//! in value = int(n) random(0, 1000000)
//! inout top = int(labels)
//! run segment_max(label, value, top) global(n)

kernel void segment_max(global const int *label, global const int *value, global int *top) {
    size_t i = get_global_id(0);
    atomic_max(top + label[i], value[i]);
}
