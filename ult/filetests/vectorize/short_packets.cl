// GivenDivergentLoopOnLongsWhenPacketsAreShortThenNoOtherLaneIsStored
kernel void steps(global uint *counts) {
    uint count = 0;
    for (ulong value = get_global_id(0) + 1; value != 1; count++)
        value = value & 1 ? 3 * value + 1 : value >> 1;
    if (count > 1) counts[get_global_id(0)] = count;
}
// run: global=27 counts=[9*29]
// expect: counts=[9 9 7 2 5 8 16 3 _*18 111 9 9]
