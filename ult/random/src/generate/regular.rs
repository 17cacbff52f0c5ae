//! Small, regular kernels, each of a kind for which the compiler has a special plan.
//!
//! The general generator seldom writes code that is plain enough for those plans. These are
//! templates, with random types, sizes, guards and arithmetic.

use fastrand::Rng;

use super::types::{Kind, Ty};

const NARROW: [Ty; 6] = [Ty::UCHAR, Ty::UCHAR, Ty::UCHAR, Ty::CHAR, Ty::USHORT, Ty::SHORT];

struct Template {
    rng: Rng,
    /// The kernel's parameters, and what the `run:` line gives each.
    parameters: Vec<(String, String)>,
    range: String,
    /// The number of work-items with something to do, if the launch has one dimension.
    count: usize,
}

/// An expression, and a bound on its magnitude.
type Term = (String, i128);

pub fn generate(seed: u64, rng: Rng) -> String {
    let mut t = Template { rng, parameters: Vec::new(), range: String::new(), count: 0 };
    let kinds: [fn(&mut Template) -> String; 11] = [
        Template::components,
        Template::components,
        Template::components,
        Template::transposition,
        Template::table,
        Template::rising_index,
        Template::flat_id,
        Template::vector_sums,
        Template::window,
        Template::chunks,
        Template::atomics,
    ];
    let body = t.any(&kinds)(&mut t);
    let (declarations, values): (Vec<_>, Vec<_>) = t.parameters.into_iter().unzip();
    format!(
        "// GivenRandomKernel{seed}WhenRunningThenAllEnginesAgree\n// options: -cl-std=CL3.0\n\
         kernel void random({}) {{\n{body}\n}}\n// run: {} seed={seed} {}\n",
        declarations.join(", "),
        t.range,
        values.join(" "),
    )
}

impl Template {
    fn any<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn buffer(&mut self, space: &str, ty: Ty, name: &str, elements: usize) {
        // A whole number of 128-byte lines is aligned, and ends right at a page that faults.
        let unit = if self.rng.u32(..6) == 0 { ty.lanes } else { 1024 / ty.bits as usize };
        let words = (elements * ty.lanes).next_multiple_of(unit);
        self.parameters
            .push((format!("{space} {ty} *{name}"), format!("{name}:{}=[?*{words}]", ty.lane())));
    }

    /// A number, as a literal or an argument.
    fn number(&mut self, name: &str, value: usize) -> String {
        if self.rng.bool() {
            return value.to_string();
        }
        self.parameters.push((format!("int {name}"), format!("{name}={value}")));
        name.into()
    }

    /// Launches in one dimension, and gives the lines that define `i`.
    fn line_of_items(&mut self) -> String {
        let global = self.any(&[64, 128, 192, 256, 512]);
        let is_guarded = self.rng.u32(..3) == 0;
        self.count = global - if is_guarded { self.rng.usize(..40) } else { 0 };
        self.range = format!("global={global}{}", self.any(&["", " local=64", " local=32"]));
        let guard = format!("if (i >= {}) return;\n", self.number("n", self.count));
        format!("int i = get_global_id(0);\n{}", if is_guarded { &guard } else { "" })
    }

    /// Random arithmetic of type `ty` on `leaves`, which never overflows a signed type.
    fn term(&mut self, ty: Ty, leaves: &[Term], depth: u32) -> Term {
        if depth == 0 {
            return leaves[self.rng.usize(..leaves.len())].clone();
        }
        let shallower = self.rng.u32(..depth);
        let ((x, a), (y, b)) = (self.term(ty, leaves, depth - 1), self.term(ty, leaves, shallower));
        let (factor, shift) = (self.any(&[2, 3, 5, 9, 25, 77, 100]), self.rng.u32(1..8));
        let (constant, larger) = (format!("({ty}){factor}"), a.max(b).max(factor));
        let spread = (larger as u128 + 1).next_power_of_two() as i128;
        let relation = self.any(&["<", "<=", ">", "==", "!="]);
        let (text, bound) = match self.rng.u32(..if ty.is_float() { 7 } else { 16 }) {
            0 | 1 => (format!("{x} + {y}"), a + b),
            2 => (format!("{x} - {y}"), a + b),
            3 => (format!("{x} * {constant}"), a * factor),
            4 => (format!("{x} * {y}"), a.saturating_mul(b)),
            5 => (format!("{x} {relation} {y} ? {y} : {constant}"), larger),
            6 => (format!("{x} / {constant}"), a),
            7 => (format!("min({x}, {y})"), larger),
            8 => (format!("max({x}, {y})"), larger),
            9 => (format!("{x} {} {y}", self.any(&["&", "|", "^"])), spread),
            10 => (format!("{x} >> {shift}"), a),
            11 => (format!("as_{ty}(abs_diff({x}, {y}))"), a + b),
            12 => {
                (format!("{}({x}, {y})", self.any(&["add_sat", "sub_sat", "hadd", "rhadd"])), a + b)
            }
            13 => (format!("clamp({x}, ({ty})1, {constant})"), factor),
            14 => (format!("as_{ty}(abs({x}))"), a),
            _ => (format!("{x} << {shift}"), a << shift),
        };
        match ty.kind {
            Kind::Signed if bound > ty.max() => (x, a),
            Kind::Signed => (format!("({ty})({text})"), bound),
            _ => (format!("({ty})({text})"), bound.min(1 << 40)),
        }
    }

    /// The same arithmetic on each component of neighbouring pixels or vectors.
    fn components(&mut self) -> String {
        let start = self.line_of_items();
        let lanes = self.any(&[1, 1, 1, 2, 4, 4, 8, 16]);
        let (element, ty) = if self.rng.u32(..4) == 0 {
            let ty = self.any(&[Ty::FLOAT, Ty::UINT, Ty::DOUBLE, Ty::ULONG]);
            (ty, ty)
        } else {
            let element = self.any(&NARROW);
            let unsigned = element.with_kind(Kind::Unsigned);
            let wide =
                self.any(&[unsigned, element, Ty::USHORT, Ty::SHORT, Ty::INT, Ty::INT, Ty::UINT]);
            // A product of two shorts is one of ints, which may overflow.
            (element, if lanes == 1 && wide == Ty::USHORT { Ty::UINT } else { wide })
        };
        let (element, ty) = (element.with_lanes(lanes), ty.with_lanes(lanes));
        self.buffer("global", element, "a", self.count + 8);
        self.buffer("global", element, "b", self.count);
        self.buffer("global", element, "out", self.count);
        let bound = if element.is_float() { 0 } else { 1 << element.bits };
        let mut leaves: Vec<Term> =
            ["a[i]", "b[i]", "a[i + 1]"].map(|it| (format!("convert_{ty}({it})"), bound)).into();
        if lanes > 1 {
            leaves.push((format!("convert_{ty}(b[i].s{})", "1".repeat(lanes)), bound));
        }
        let mut text = start;
        if self.rng.u32(..3) == 0 {
            let trips = self.number("trips", 5);
            let pick = if element.is_float() { "fmin" } else { self.any(&["min", "max"]) };
            text += &format!(
                "{element} best = b[i];\n#pragma unroll 1\n\
                 for (int k = 0; k < {trips}; k++) if (i + k > 2) best = {pick}(best, a[i + k]);\n"
            );
            leaves.push((format!("convert_{ty}(best)"), bound));
        }
        let depth = self.rng.u32(1..5);
        let (value, _) = self.term(ty, &leaves, depth);
        let saturation = if element.is_float() { "" } else { self.any(&["", "_sat"]) };
        text += &format!("{element} result = convert_{element}{saturation}({value});\n");
        if lanes == 4 && self.rng.u32(..3) == 0 {
            text +=
                self.any(&["result.w = 99;\n", "result.w = a[i].w;\n", "result = result.zyxw;\n"]);
        }
        text + self.any(&[
            "out[i] = result;",
            "out[i] = result;",
            "b[i] = result;",
            "out[i] = result; b[i] = a[i];",
        ])
    }

    fn transposition(&mut self) -> String {
        let ty = self.any(&[
            Ty::UINT,
            Ty::UINT,
            Ty::ULONG,
            Ty::UINT.with_lanes(2),
            Ty::UINT.with_lanes(4),
            Ty::USHORT,
        ]);
        let [width, height] = [(); 2].map(|()| self.any(&[16, 32, 48]));
        let (short, pitch) = (self.any(&[0, 0, 3]), height + self.any(&[0, 1, 300]));
        self.range = format!("global={width},{height} local=16,16");
        self.buffer("global", ty, "a", width * height);
        self.buffer("global", ty, "out", width * pitch);
        let (w, pitch) = (self.number("w", width), self.number("pitch", pitch));
        let ids = "int x = get_global_id(0), y = get_global_id(1), u = get_local_id(0), v = get_local_id(1);";
        let guard = format!("if (x + {short} < {w})");
        let (own, other) = self.any(&[("[u][v]", "[v][u]"), ("[v][u]", "[u][v]")]);
        match self.rng.u32(..3) {
            0 => format!("{ids}\n{guard} out[x * {pitch} + y] = a[y * {w} + x];"),
            1 => format!("{ids}\n{guard} a[y * {w} + x] += out[x * {pitch} + y];"),
            _ => format!(
                "local {ty} tile[16][{}];\n{ids}\ntile{own} = a[y * {w} + x];\nbarrier(CLK_LOCAL_MEM_FENCE);\n\
                 {guard} out[(x - u + v) * {pitch} + y - v + u] = tile{other};",
                self.any(&[16, 17])
            ),
        }
    }

    fn table(&mut self) -> String {
        let start = self.line_of_items();
        let ty = self.any(&[
            Ty::UCHAR,
            Ty::SHORT,
            Ty::UINT,
            Ty::UINT,
            Ty::ULONG,
            Ty::UINT.with_lanes(2),
        ]);
        let (reach, skipped) =
            (self.any(&[5, 16, 33, 64, 100, 128, 256]), self.any(&[0, 0, 1, 37, 256]));
        let space = self.any(&["global", "constant"]);
        self.buffer("global", Ty::UINT, "a", self.count);
        self.buffer(space, ty, "table", skipped + reach);
        self.buffer("global", ty, "out", self.count);
        let index = match self.rng.u32(..3) {
            0 if reach == 256 => self.any(&["(uchar)a[i]", "a[i] >> 24"]).into(),
            1 => format!("a[i] >> 8 & {}", reach - 1),
            _ => format!("a[i] % {}", self.number("reach", reach)),
        };
        let guard = self.any(&["", "", "if (a[i] & 1) "]);
        format!("{start}{guard}out[i] = table[{skipped} + ({index})];")
    }

    /// Indices that follow from the id and a number, as in resampling and in the passes of a sort.
    fn rising_index(&mut self) -> String {
        let start = self.line_of_items();
        let (ty, count) = (self.any(&[Ty::UCHAR, Ty::USHORT, Ty::UINT, Ty::UINT]), self.count);
        let span = self.any(&[1, 2, 4, 8, 16, 32, 64]);
        let s = self.number("span", span);
        let forms = [
            (format!("i ^ {s}"), true),
            (format!("2 * i - (i & ({s} - 1))"), true),
            (format!("i / {s} * 2 * {s} + i % {s}"), true),
            (format!("i * 3 / ({s} + 1)"), false),
            (format!("(int)(i * 1.7f / {s})"), false),
            (format!("clamp(i - {s}, 0, {count} - 9)"), false),
            (format!("({count} - i) >> ({s} & 3)"), false),
            (format!("i + {s} >= {count} ? 2 * {count} + 64 - i - {s} : i + {s}"), false),
            (format!("i >= {s} ? i - {s} : {s} - i"), false),
        ];
        let (index, is_distinct) = &forms[self.rng.usize(..forms.len())];
        self.buffer("global", ty, "a", 2 * count + 128);
        self.buffer("global", ty, "out", 2 * count + 128);
        let target = if *is_distinct && self.rng.bool() { index } else { "i" };
        format!("{start}{}out[{target}] = a[{index}];", self.any(&["", "", "if (a[i] & 1) "]))
    }

    /// An id that is taken apart into a column, a row and a plane.
    fn flat_id(&mut self) -> String {
        let start = self.line_of_items();
        let (ty, step) = (self.any(&[Ty::UCHAR, Ty::UINT, Ty::UINT]), self.any(&[1, 1, 2, 3]));
        let (width, height) = (self.any(&[6, 7, 8, 12, 14, 16, 28, 30]), self.any(&[2, 3, 4, 5]));
        self.buffer("global", ty, "a", step * (self.count + 3));
        self.buffer("global", Ty::UINT, "out", self.count);
        let (w, h) = (self.number("w", width), self.number("h", height));
        let (y, z) = self.any(&[
            ("i / W % H", "i / W / H"),
            ("i % (W * H) / W", "i / (W * H)"),
            ("i / W", "get_local_id(0) & 0"),
        ]);
        let x = self.any(&["i % W", "i - i / W * W"]);
        let first = format!("((z * H + y) * W + x) * {step}");
        format!(
            "{start}const int W = {w}, H = {h}, x = {x}, y = {y}, z = {z};\nuint sum = z + y;\n\
             if (x > 0 && x < W - 1) sum += a[{first} - {step}] * 3 + a[{first}] + a[{first} + 1] * 5 + a[{first} + {step}];\n\
             out[i] = sum;"
        )
    }

    /// Sums of vectors that are scaled by numbers, as in a product of matrices.
    fn vector_sums(&mut self) -> String {
        let start = self.line_of_items();
        let (lane, lanes) =
            (self.any(&[Ty::UINT, Ty::FLOAT, Ty::ULONG]), self.any(&[2, 4, 4, 8, 16]));
        let (ty, trips) = (lane.with_lanes(lanes), self.number("trips", 3));
        self.buffer("global", ty, "a", self.count + 3);
        self.buffer("global", lane, "b", self.count + 3);
        self.buffer("global", ty, "out", self.count);
        let steps: Vec<String> = (1..=lanes).map(|step| step.to_string()).collect();
        let steps = format!("({ty})({})", steps.join(", "));
        let factor = self.any(&["b[k]", "b[k]", "a[k]", "b[i]", "sum.s1", &steps]);
        let first = self.any(&["0", "out[i]", "out[i].s0", &steps]);
        let last = self.any(&["sum", "sum", "sum + out[i]", "sum + out[i].s1"]);
        format!(
            "{start}{ty} sum = {first};\n#pragma unroll 1\n\
             for (int k = 0; k < {trips}; k++) sum += a[i + k] * {factor};\nout[i] = {last};"
        )
    }

    /// A loop over a window that is cut off at the ends.
    fn window(&mut self) -> String {
        let start = self.line_of_items();
        let (stride, before, after) =
            (self.rng.usize(1..3), self.rng.usize(..3), self.rng.usize(..4));
        self.buffer("global", Ty::UINT, "a", stride * self.count);
        self.buffer("global", Ty::UINT, "out", self.count);
        let (end, relation) = (self.number("end", stride * self.count - 1), self.any(&["<", "<="]));
        format!(
            "{start}uint sum = 0;\n\
             for (int k = max({stride} * i - {before}, 0); k {relation} min({stride} * i + {after}, {end}); k++)\n\
             sum = sum * 3 + a[k];\nout[i] = sum;"
        )
    }

    /// Each work-item walks a run of its own.
    fn chunks(&mut self) -> String {
        let start = self.line_of_items();
        let ty = self.any(&[Ty::UINT, Ty::ULONG, Ty::UINT.with_lanes(4), Ty::UINT.with_lanes(2)]);
        let length = self.any(&[1, 4, 7, 16, 21, 32]);
        self.buffer("global", ty, "a", length * self.count);
        self.buffer("global", ty, "out", length * self.count);
        let each = self.number("each", length);
        let step = self.any(&["out[k] = a[k] * 3;", "out[k] = sum += a[k];", "sum ^= a[k];"]);
        format!(
            "{start}int first = i * {each};\n{ty} sum = 0;\n\
             for (int k = first; k < first + {each}; k++) {step}\nout[first] += sum;"
        )
    }

    fn atomics(&mut self) -> String {
        let start = self.line_of_items();
        let (bins, rounds) = (self.any(&[1, 3, 16, 100]), self.any(&[1, 5]));
        self.buffer("global", Ty::UINT, "a", self.count + rounds);
        let bin = self.any(&["a[i + k]", "a[i + k]", "i", "k"]);
        let each = format!(
            "{start}for (int k = 0; k < {rounds}; k++) {}{{\n",
            self.any(&["", "if (a[i] & 2) "])
        );
        if self.rng.bool() {
            let ty = self.any(&[Ty::INT, Ty::UINT, Ty::LONG, Ty::ULONG]);
            self.buffer("global", ty, "bins", bins);
            let op = self.any(&["add", "sub", "min", "max", "and", "or", "xor"]);
            return format!(
                "{each}atom_{op}(&bins[{bin} % {bins}], ({ty})a[i] << k | a[i + 1]);\n}}"
            );
        }
        // Small whole numbers add up exactly, in any order.
        let (real, bits) = self.any(&[(Ty::FLOAT, Ty::UINT), (Ty::DOUBLE, Ty::ULONG)]);
        self.parameters
            .push((format!("volatile global {real} *bins"), format!("bins=[0*{}]", bins + 1)));
        let sum = format!("as_{bits}(as_{real}(old) {} x)", self.any(&["+", "-"]));
        let exchange = format!("atom_cmpxchg(p, old, {sum})");
        let load = format!("atomic_load((volatile global atomic_{bits} *)p)");
        let retry = match self.rng.bool() {
            true => format!("do old = {load}; while ({exchange} != old);"),
            false => format!(
                "{bits} seen = {load};\ndo {{ old = seen; seen = {exchange}; }} while (seen != old);"
            ),
        };
        format!(
            "{each}volatile global {bits} *p = (volatile global {bits} *)&bins[{bin} % {bins} + 1];\n\
             {real} x = a[i] & 15;\n{bits} old;\n{retry}\n}}"
        )
    }
}
