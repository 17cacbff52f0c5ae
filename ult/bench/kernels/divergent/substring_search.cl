// Marks where a pattern occurs in a text of four letters. Most items leave at once.
//! small n=256*K
//! large n=8*M
//! in text = uchar(n) random(65, 69)
//! in pattern = uchar(6) random(65, 69)
//! out found = uchar(n)
//! run search(text, int(n), pattern, int(6), found) global(n) local(256)

__kernel void search(__global const uchar *text, int n, __constant uchar *pattern, int length,
                     __global uchar *found)
{
    int start = get_global_id(0);
    if (start > n - length)
        return;
    for (int k = 0; k < length; k++) {
        if (text[start + k] != pattern[k])
            return;
    }
    found[start] = 1;
}
