//! Checks an expression that works lane by lane against the same function in Rust.

use gantry_ult::fixture::{Arg, KernelFixture};
use half::f16;

/// A scalar type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub name: &'static str,
    pub bits: u32,
}

pub const CHAR: Type = Type { name: "char", bits: 8 };
pub const UCHAR: Type = Type { name: "uchar", bits: 8 };
pub const SHORT: Type = Type { name: "short", bits: 16 };
pub const USHORT: Type = Type { name: "ushort", bits: 16 };
pub const INT: Type = Type { name: "int", bits: 32 };
pub const UINT: Type = Type { name: "uint", bits: 32 };
pub const LONG: Type = Type { name: "long", bits: 64 };
pub const ULONG: Type = Type { name: "ulong", bits: 64 };
pub const HALF: Type = Type { name: "half", bits: 16 };
pub const FLOAT: Type = Type { name: "float", bits: 32 };
pub const DOUBLE: Type = Type { name: "double", bits: 64 };

pub const INTEGERS: [Type; 8] = [CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG];
pub const FLOATS: [Type; 2] = [FLOAT, DOUBLE];

impl Type {
    pub fn min(self) -> i128 {
        if self.name.starts_with('u') { 0 } else { -1 << (self.bits - 1) }
    }

    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits) - 1
    }

    pub fn saturate(self, value: i128) -> i128 {
        value.clamp(self.min(), self.max())
    }

    pub fn unsigned(self) -> Self {
        INTEGERS
            .into_iter()
            .rfind(|other| other.bits == self.bits)
            .expect("an integer of each size")
    }

    pub fn signed(self) -> Self {
        INTEGERS.into_iter().find(|other| other.bits == self.bits).expect("an integer of each size")
    }

    /// The ends of an integer type's range, values near zero, and a few between.
    pub fn samples(self) -> Vec<i128> {
        let (min, max) = (self.min(), self.max());
        let all = [min, min + 1, min / 3, -2, -1, 0, 1, 2, 7, max / 5, max / 2 + 1, max - 1, max];
        all.into_iter().filter(|&value| value >= min).collect()
    }

    /// The value of a floating-point type that is nearest to `value`.
    pub fn rounded(self, value: f64) -> f64 {
        if self == FLOAT { f64::from(value as f32) } else { value }
    }
}

/// `i128` stands for every integer type and `f64` for every floating-point type.
pub trait Value: Copy + std::fmt::Debug {
    /// Integers wrap, and all NaNs have the same bits.
    fn bits(self, ty: Type) -> u64;
}

impl Value for i128 {
    fn bits(self, ty: Type) -> u64 {
        self as u64 & (u64::MAX >> (64 - ty.bits))
    }
}

impl Value for f64 {
    fn bits(self, ty: Type) -> u64 {
        let value = if self.is_nan() { f64::NAN } else { self };
        match ty {
            HALF => f16::from_f64(to_half(value, f64::round_ties_even)).to_bits().into(),
            FLOAT => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }
}

/// Rounds to the precision of `half`, but not to its range, as `round` does to an integer.
pub fn to_half(value: f64, round: fn(f64) -> f64) -> f64 {
    let exponent = (value.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    let unit = 2f64.powi(exponent.clamp(-14, 16) - 10);
    round(value / unit) * unit
}

/// Every way to choose `N` of the values.
pub fn combinations<T: Copy, const N: usize>(values: &[T]) -> Vec<[T; N]> {
    let digit = |index: usize, place: usize| index / values.len().pow(place as u32) % values.len();
    (0..values.len().pow(N as u32))
        .map(|index| std::array::from_fn(|place| values[digit(index, place)]))
        .collect()
}

/// An expression in `x`, `y` and `z`, in which `#` stands for the vector length.
pub struct Lanewise<'a> {
    pub expression: &'a str,
    pub input: Type,
    pub output: Type,
}

impl Lanewise<'_> {
    /// Checks scalars and vectors of three, on each engine.
    #[track_caller]
    pub fn check<A: Value, R: Value, const N: usize>(
        &self,
        inputs: &[[A; N]],
        expected: impl Fn([A; N]) -> R,
    ) {
        self.check_length(1, inputs, &expected);
        self.check_length(3, inputs, &expected);
    }

    #[track_caller]
    pub fn check_length<A: Value, R: Value, const N: usize>(
        &self,
        length: usize,
        inputs: &[[A; N]],
        expected: impl Fn([A; N]) -> R,
    ) {
        let items = inputs.len().div_ceil(length);
        let lanes = || inputs.iter().cycle().take(items * length);
        let input_bytes = self.input.bits as usize / 8;
        let operands: Vec<u8> = (0..N)
            .flat_map(|operand| lanes().map(move |lane| lane[operand].bits(self.input)))
            .flat_map(|bits| bits.to_le_bytes().into_iter().take(input_bytes))
            .collect();
        let output_bytes = self.output.bits as usize / 8;
        let source = self.source(length, N);
        for program in KernelFixture::new(&source).on_each_engine() {
            let mut results = vec![0u8; items * length * output_bytes];
            program.run("apply", items, &mut [Arg::input(&operands), Arg::output(&mut results)]);
            for (&lane, result) in lanes().zip(results.chunks(output_bytes)) {
                let (got, wanted) = (self.result_bits(result), expected(lane));
                assert!(
                    got == wanted.bits(self.output),
                    "{lane:?} gave bits {got:#x}, not {wanted:?}, on {}:\n{source}",
                    program.engine()
                );
            }
        }
    }

    fn result_bits(&self, bytes: &[u8]) -> u64 {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self.output {
            HALF => f16::from_bits(bits as u16).to_f64().bits(HALF),
            FLOAT => f64::from(f32::from_bits(bits as u32)).bits(FLOAT),
            DOUBLE => f64::from_bits(bits).bits(DOUBLE),
            _ => bits,
        }
    }

    fn source(&self, length: usize, operands: usize) -> String {
        let (input, output) = (self.input.name, self.output.name);
        let loads: String = (0..operands)
            .zip(["x", "y", "z"])
            .map(|(k, name)| format!("{input}# {name} = vload#(i + {k} * get_global_size(0), in);"))
            .collect();
        let source = format!(
            "kernel void apply(global const {input} *in, global {output} *out) {{
                 size_t i = get_global_id(0);
                 {loads}
                 {output}# result = {};
                 vstore#(result, i, out);
             }}",
            self.expression
        );
        if length > 1 {
            return source.replace('#', &length.to_string());
        }
        "#define vload(i, p) p[i]\n#define vstore(x, i, p) p[i] = x\n".to_owned()
            + &source.replace('#', "")
    }
}
