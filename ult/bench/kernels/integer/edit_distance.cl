// The Levenshtein distance from one query to many words, with a row in a private array.
//! small n=1*K
//! large n=48*K
//! in words = uchar(n, 24) random(97, 103)
//! in query = uchar(20) random(97, 103)
//! out distances = int(n)
//! run levenshtein(words, int(24), query, int(20), distances) global(n) local(64)

#define MAX_LENGTH 32

__kernel void levenshtein(__global const uchar *words, int word_length, __constant uchar *query,
                          int query_length, __global int *distances)
{
    __global const uchar *word = words + get_global_id(0) * word_length;
    int row[MAX_LENGTH + 1];
    for (int j = 0; j <= query_length; j++)
        row[j] = j;
    for (int i = 1; i <= word_length; i++) {
        uchar letter = word[i - 1];
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= query_length; j++) {
            int best = min(min(row[j], row[j - 1]) + 1, diagonal + (letter != query[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    distances[get_global_id(0)] = row[query_length];
}
