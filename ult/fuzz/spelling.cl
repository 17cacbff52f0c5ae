// Splices, trigraphs, digraphs, comments and literals.
??=define LONG(a, /* between */ b) \
    (a ??! b) ??/
    + 1
%:define GLUE(a, b) a %:%: b
constant char text<::> = "a\x41\101\\\"" /* one
    two */ "??(%d";
kernel void k(global long *out) <%
    out??(0??) = LO\
NG('\n', '\377') + GLUE(0x, FFul) + 017 + 1e+2 + .5f + 0x1.8p1f + text[1];
    out[1] = out[0]+++out[2]--- -1/**/-1;
%>
