//! Expressions of a given type, defined for all inputs and without side effects.
//!
//! None depends on the sign or payload of a NaN.

use super::Generator;
use super::index::{Condition, Index};
use super::types::{Kind, Ty};

type Form = fn(&mut Generator, Ty, u32) -> Option<String>;

const FLOAT_FUNCTIONS: &[&str] = &[
    "fabs(#)",
    "sqrt(#)",
    "floor(#)",
    "ceil(#)",
    "rint(#)",
    "trunc(#)",
    "round(#)",
    "sign(#)",
    "rsqrt(#)",
    "fmin(#, #)",
    "fmax(#, #)",
    "fdim(#, #)",
    "step(#, #)",
    "fma(#, #, #)",
    "mad(#, #, #)",
    "mix(#, #, #)",
];

/// These have branches, loops and tables of their own.
const MATH_FUNCTIONS: &[&str] = &[
    "exp(#)",
    "log(#)",
    "sin(#)",
    "cos(#)",
    "tanh(#)",
    "cbrt(#)",
    "atan(#)",
    "erf(#)",
    "pow(#, #)",
    "fmod(#, #)",
    "hypot(#, #)",
    "nextafter(#, #)",
];

const INTEGER_FUNCTIONS: &[&str] = &[
    "clz(#)",
    "popcount(#)",
    "min(#, #)",
    "max(#, #)",
    "rotate(#, #)",
    "mul_hi(#, #)",
    "add_sat(#, #)",
    "sub_sat(#, #)",
    "hadd(#, #)",
    "rhadd(#, #)",
    "bitselect(#, #, #)",
    "mad_sat(#, #, #)",
];

impl Generator {
    pub(super) fn scalar_type(&mut self) -> Ty {
        let types = [
            (5, Ty::UINT),
            (5, Ty::INT),
            (6, Ty::FLOAT),
            (2, Ty::CHAR),
            (2, Ty::UCHAR),
            (2, Ty::SHORT),
            (2, Ty::USHORT),
            (2, Ty::LONG),
            (2, Ty::ULONG),
            (2, Ty::DOUBLE),
        ];
        self.choose("scalar type", &types)
    }

    pub(super) fn value_type(&mut self) -> Ty {
        let lanes = self.choose("lanes", &[(60, 1), (6, 2), (4, 3), (10, 4), (2, 8), (1, 16)]);
        self.scalar_type().with_lanes(lanes)
    }

    pub(super) fn literal(&mut self, ty: Ty) -> String {
        if ty.is_float() {
            let value = self.any(&[
                "0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "3.25", "0.1", "-77.7", "1e-30", "3e9",
            ]);
            return format!("(({ty}){value}{})", if ty.bits == 32 { "f" } else { "" });
        }
        let power = 1 << self.rng.u32(..ty.bits);
        let (small, random) = (self.rng.u64(..20), self.rng.u64(..));
        let bits = self.any(&[0, 1, small, small, small.wrapping_neg(), power, power - 1, random]);
        format!("(({ty})({}){:#x})", ty.lane(), bits & ty.with_kind(Kind::Unsigned).max() as u64)
    }

    /// An expression of the usual size.
    pub(super) fn value(&mut self, ty: Ty) -> String {
        let depth = self.choose("depth", &[(4, 1), (2, 0), (3, 2), (1, 3)]);
        self.expression(ty, depth)
    }

    pub(super) fn expression(&mut self, ty: Ty, depth: u32) -> String {
        if depth == 0 || self.one_in(6) {
            return self.leaf(ty);
        }
        let forms: &[(u32, Form)] = &[
            (10, |g, ty, depth| Some(g.arithmetic(ty, depth))),
            (3, Self::shift),
            (2, Self::division),
            (2, Self::small_signed_arithmetic),
            (3, Self::selection),
            (3, |g, ty, depth| {
                let template =
                    g.any(if ty.is_float() { FLOAT_FUNCTIONS } else { INTEGER_FUNCTIONS });
                Some(g.fill_in(template, ty, depth))
            }),
            (1, |g, ty, depth| {
                let template = g.any(MATH_FUNCTIONS);
                (ty.is_float() && ty.lanes <= 2 && g.scope.trips <= 8)
                    .then(|| g.fill_in(template, ty, depth))
            }),
            (4, |g, ty, depth| {
                let from = g.value_type();
                let value = g.expression(from, depth);
                Some(g.convert(&value, from, ty))
            }),
            (1, Self::reinterpretation),
            (2, Self::composition),
            (1, |g, ty, depth| {
                let truth = g.data_condition(depth);
                Some(g.convert(&truth, Ty::INT, ty))
            }),
        ];
        self.choose("expression", forms)(self, ty, depth - 1)
            .unwrap_or_else(|| self.arithmetic(ty, depth - 1))
    }

    /// Puts an expression in place of each `#`.
    fn fill_in(&mut self, template: &str, ty: Ty, depth: u32) -> String {
        let mut parts = template.split('#');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| text + &self.expression(ty, depth) + part)
    }

    fn leaf(&mut self, ty: Ty) -> String {
        // A load has an index, which may hold another load.
        let nested = self.scope.depth > 8;
        self.scope.depth += 4;
        let (text, from) = match self.rng.u32(..10) {
            0 => (self.literal(ty), ty),
            1 if !nested => {
                let Index { text, ty, .. } = self.index();
                (text, ty)
            }
            2..5 if !nested => self.load(),
            _ => {
                let variables = &self.scope.variables;
                let recent = variables.len()
                    - 1
                    - self.rng.usize(..variables.len()).min(self.rng.usize(..variables.len()));
                (variables[recent].name.clone(), variables[recent].ty)
            }
        };
        self.scope.depth -= 4;
        self.convert(&text, from, ty)
    }

    /// Picks `count` of the lanes of a vector, as in `.s130`.
    pub(super) fn swizzle(&mut self, lanes: usize, count: usize) -> String {
        (0..count).fold(".s".to_owned(), |text, _| format!("{text}{:x}", self.rng.usize(..lanes)))
    }

    pub(super) fn convert(&mut self, value: &str, from: Ty, to: Ty) -> String {
        if from.is_vector() && from.lanes != to.lanes {
            let picked = format!("{value}{}", self.swizzle(from.lanes, to.lanes));
            return self.convert(&picked, from.with_lanes(to.lanes), to);
        }
        if from.lanes != to.lanes {
            return format!("(({to}){})", self.convert(value, from, to.lane()));
        }
        let rounding = self.any(&["", "", "", "", "_rte", "_rtz", "_rtp", "_rtn"]);
        match () {
            _ if from == to => value.into(),
            _ if from.is_float() && !to.is_float() && !to.is_vector() && self.rng.bool() => {
                let low = if to.kind == Kind::Signed { -100 } else { 0 };
                format!("(({to})fmin(fmax({value}, ({from}){low}), ({from})120))")
            }
            _ if !to.is_float() && (from.is_float() || self.one_in(8)) => {
                format!("convert_{to}_sat{rounding}({value})")
            }
            _ if to.is_float() && self.one_in(4) => format!("convert_{to}{rounding}({value})"),
            _ if to.is_vector() => format!("convert_{to}({value})"),
            _ => format!("(({to}){value})"),
        }
    }

    /// `x op y`, where integers wrap.
    pub(super) fn wrapping(ty: Ty, x: &str, op: &str, y: &str) -> String {
        let unsigned = ty.with_kind(Kind::Unsigned);
        match () {
            _ if ty.is_float() || ty == unsigned && (ty.bits >= 32 || ty.is_vector()) => {
                format!("({x} {op} {y})")
            }
            _ if ty.is_vector() => format!("as_{ty}(as_{unsigned}({x}) {op} as_{unsigned}({y}))"),
            _ if matches!(op, "&" | "|" | "^") || ty.bits < 32 && op != "*" => {
                format!("(({ty})({x} {op} {y}))")
            }
            _ => format!("(({ty})(({}){x} {op} {y}))", unsigned.common(Ty::UINT)),
        }
    }

    fn arithmetic(&mut self, ty: Ty, depth: u32) -> String {
        let op = self.any(if ty.is_float() {
            &["+", "-", "*", "*", "/"]
        } else {
            &["+", "+", "-", "*", "&", "|", "^"]
        });
        let x = self.expression(ty, depth);
        match () {
            _ if self.one_in(12) => {
                format!("(({ty}){}({x}))", if ty.is_float() { "-" } else { "~" })
            }
            _ => Self::wrapping(ty, &x, op, &self.expression(ty, depth)),
        }
    }

    fn shift(&mut self, ty: Ty, depth: u32) -> Option<String> {
        if ty.is_float() {
            return None;
        }
        let count = match self.rng.u32(..4) {
            0 => self.expression(ty, depth),
            1 => format!("(({ty})stride)"),
            _ => format!("(({ty}){})", self.rng.u32(..ty.bits)),
        };
        let (unsigned, value) = (ty.with_kind(Kind::Unsigned), self.expression(ty, depth));
        Some(match () {
            _ if self.rng.bool() => format!("(({ty})({value} >> {count}))"),
            _ if ty.is_vector() => {
                format!("as_{ty}(as_{unsigned}({value}) << as_{unsigned}({count}))")
            }
            _ => format!("(({ty})(({}){value} << {count}))", unsigned.common(Ty::UINT)),
        })
    }

    fn division(&mut self, ty: Ty, depth: u32) -> Option<String> {
        if ty.is_float() {
            return None;
        }
        let (op, dividend) = (self.any(&["/", "%"]), self.expression(ty, depth));
        // No divisor is 0 or -1.
        let divisor = match self.rng.u32(..4) {
            0 => format!("(({ty})(({} | ({ty})2) & ~({ty})1))", self.expression(ty, depth)),
            1 => format!("(({ty})stride)"),
            _ => format!(
                "(({ty})({}){})",
                ty.lane(),
                self.any(&[1, 2, 3, 4, 7, 10, 16, 100, 641, -2, -5, -8])
            ),
        };
        Some(format!("(({ty})({dividend} {op} {divisor}))"))
    }

    /// Signed arithmetic that cannot overflow, and whose result the optimiser may reason about.
    fn small_signed_arithmetic(&mut self, ty: Ty, depth: u32) -> Option<String> {
        let narrow = self.any(&[Ty::CHAR, Ty::UCHAR, Ty::SHORT]);
        let template = self.any(&[
            "(# * # + #)",
            "((# + #) >> 1)",
            "(# * 3 - # / 4)",
            "(-# % 5)",
            "((int)abs(# - #))",
            "mul24((int)#, (int)#)",
            "clamp(# + #, 0, 255)",
        ]);
        let value = self.fill_in(template, narrow, depth);
        Some(self.convert(&value, Ty::INT, ty))
    }

    fn selection(&mut self, ty: Ty, depth: u32) -> Option<String> {
        if ty.is_vector() && self.rng.bool() {
            let template = self.any(&["(# < # ? # : #)", "select(#, #, # >= #)"]);
            return Some(self.fill_in(template, ty, depth));
        }
        let condition =
            if self.rng.bool() { self.data_condition(depth) } else { self.index_condition().text };
        Some(format!("(({ty})({condition} ? {}))", self.fill_in("# : #", ty, depth)))
    }

    fn reinterpretation(&mut self, ty: Ty, depth: u32) -> Option<String> {
        let from = self.any(&Ty::SCALARS[..8]);
        let lanes = ty.bits as usize * ty.lanes / from.bits as usize;
        let fits = ty.lanes != 3 && (1..=16).contains(&lanes);
        fits.then(|| format!("as_{ty}({})", self.expression(from.with_lanes(lanes), depth)))
    }

    /// A vector from its parts, or a scalar from vectors.
    fn composition(&mut self, ty: Ty, depth: u32) -> Option<String> {
        match ty.lanes {
            1 if ty.is_float() => Some(self.fill_in("dot(#, #)", ty.with_lanes(4), depth)),
            1 => None,
            3 => Some(self.fill_in(&format!("(({ty})(#, #, #))"), ty.lane(), depth)),
            lanes => {
                Some(self.fill_in(&format!("(({ty})(#, #))"), ty.with_lanes(lanes / 2), depth))
            }
        }
    }

    /// A test of data, which gives the `int` 0 or 1.
    fn data_condition(&mut self, depth: u32) -> String {
        let (ty, op) = (self.value_type(), self.any(&["<", "<", "<=", ">", ">=", "==", "!="]));
        match () {
            _ if ty.is_vector() => {
                let template = format!("{}(# {op} #)", self.any(&["any", "all"]));
                self.fill_in(&template, ty, depth)
            }
            _ if !ty.is_float() && self.one_in(3) => self.fill_in("((# & 3) != 0)", ty, depth),
            _ => self.fill_in(&format!("(# {op} #)"), ty, depth),
        }
    }

    pub(super) fn condition(&mut self) -> Condition {
        let kind = self.choose("condition", &[(5, 0), (4, 1), (2, 2), (2, 3)]);
        self.condition_of(kind)
    }

    fn condition_of(&mut self, kind: u32) -> Condition {
        match kind {
            0 => self.index_condition(),
            1 => {
                let (depth, items) = (self.rng.u32(..2), self.scope.items.clone());
                Condition {
                    text: self.data_condition(depth),
                    may_hold: items.clone(),
                    may_fail: items,
                    uniform: false,
                }
            }
            2 => self.uniform_condition(),
            _ => {
                let [first, second] = [(); 2].map(|()| {
                    let kind = self.rng.u32(..3);
                    self.condition_of(kind)
                });
                let joined = first.join(self.any(&["&&", "&&", "||", "&", "|"]), &second);
                if self.one_in(5) { joined.not() } else { joined }
            }
        }
    }

    pub(super) fn uniform_condition(&mut self) -> Condition {
        let index = self.index();
        let index = if index.uniform { index } else { self.uniform_index() };
        self.compare_with_threshold(&index)
    }

    /// A `uint` that depends on every bit of a value.
    pub(super) fn digest(value: &str, ty: Ty) -> String {
        match (ty.lanes, ty.is_float(), ty.bits) {
            (1, true, 32) => format!("float_bits({value})"),
            (1, true, _) => format!("fold(double_bits({value}))"),
            (1, false, 64) => format!("fold({value})"),
            (1, false, _) => format!("((uint){value})"),
            (lanes, ..) => {
                let term = |lane| {
                    format!(
                        "{} * {}u",
                        Self::digest(&format!("{value}.s{lane:x}"), ty.lane()),
                        2 * lane + 1
                    )
                };
                format!("({})", (0..lanes).map(term).collect::<Vec<_>>().join(" + "))
            }
        }
    }
}
