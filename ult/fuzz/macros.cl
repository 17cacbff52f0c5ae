// Expansion: rescanning, pasting, stringifying and variadic macros.
#define EMPTY
#define SAME(x) x
#define TEXT(x) #x
#define QUOTE(x) TEXT(x)
#define JOIN(a, b) a##b
#define PASTE(a, b) JOIN(a, b)
#define THREE(a, b, c) a ## b ## c
#define SUM(first, ...) (first + (__VA_ARGS__))
#define CALL(f, rest...) f(1, ##rest)
#define LATER(f) f EMPTY
#define count total
#define total count
#define OPEN SAME(
#define TWICE(x) (x + x)
#define WIDTH 4
constant char text[] = QUOTE(SUM(1, "a\n", 'b')) TEXT( spaced   out ) __FILE__;
kernel void k(global PASTE(int, WIDTH) *out) {
    int JOIN(co, unt) = 0;
    out[0] = SUM(1, 2, 3) + CALL(max, 2) + CALL(abs) + THREE(1, , 2) + THREE(, , 3);
    out[1] = SAME(LATER(TWICE)(TWICE(__LINE__))) + OPEN 5);
    out[2] JOIN(<<, =) JOIN(0x, 1f) - -SAME(-1) + sizeof(text) + (int)JOIN(1., 5e+1f);
    out[3] = SAME(
#ifdef WIDTH
        count
#endif
    );
}
