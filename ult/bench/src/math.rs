//! A workload for each math function and type, named `TYPE/FUNCTION`.
//!
//! A work-item sums a function over many nearby arguments, so that arithmetic is the limit.

use crate::kernels::data::{Element, Fill};
use crate::kernels::workload::{Buffer, Case, Launch, Operand, Role};

const ITEMS: usize = 32 * 1024;
const CALLS_PER_ITEM: usize = 32;

/// Calls, and the range of `x`. `y` is from 0.5 to 4, and `n` from 3 to 10. `t` and `q` take
/// second results.
const CALLS: &[(&[&str], [f64; 2])] = &[
    (&["acos(x)", "acospi(x)", "asin(x)", "asinpi(x)", "atanh(x)"], [-0.99, 0.99]),
    (&["asinh(x)", "atan(x)", "atanpi(x)", "atan2(x, y)", "atan2pi(x, y)"], [-10.0, 10.0]),
    (&["cos(x)", "sin(x)", "tan(x)", "sincos(x, &t)", "cospi(x)", "sinpi(x)"], [-100.0, 100.0]),
    (&["exp(x)", "exp2(x)", "exp10(x)", "expm1(x)", "cosh(x)", "sinh(x)"], [-10.0, 10.0]),
    (&["tanh(x)", "erf(x)", "erfc(x)"], [-4.0, 4.0]),
    (&["tanpi(x)"], [-0.49, 0.49]),
    (&["acosh(x)", "log(x)", "log2(x)", "log10(x)", "log1p(x)"], [1.0, 100.0]),
    (&["pow(x, y)", "powr(x, y)", "pown(x, n)", "rootn(x, n)"], [0.1, 100.0]),
    (&["sqrt(x)", "rsqrt(x)", "cbrt(x)", "hypot(x, y)"], [0.1, 100.0]),
    (&["lgamma(x)", "tgamma(x)"], [0.1, 20.0]),
    (&["fmod(x, y)", "remainder(x, y)", "remquo(x, y, &q)"], [-100.0, 100.0]),
    (&["frexp(x, &q)", "ilogb(x)", "logb(x)", "ldexp(x, n)", "nextafter(x, y)"], [-100.0, 100.0]),
    (&["fract(x, &t)", "modf(x, &t)", "round(x)", "floor(x)"], [-100.0, 100.0]),
    (&["fdim(x, y)", "fmax(x, y)", "maxmag(x, y)"], [-10.0, 10.0]),
];

/// As [`CALLS`], for `float` alone.
const NATIVE_CALLS: &[(&[&str], [f64; 2])] = &[
    (&["native_cos(x)", "native_sin(x)", "native_exp(x)"], [-10.0, 10.0]),
    (&["native_log(x)", "native_powr(x, y)", "native_rsqrt(x)"], [0.1, 100.0]),
];

pub fn cases() -> Vec<Case> {
    let groups = [
        ("float", Element::Float, CALLS, 1e-5),
        ("double", Element::Double, CALLS, 1e-12),
        ("native", Element::Float, NATIVE_CALLS, 1e-3),
    ];
    let mut cases = Vec::new();
    for (group, element, table, tolerance) in groups {
        for &(calls, range) in table {
            cases.extend(calls.iter().map(|call| case(group, element, call, range, tolerance)));
        }
    }
    cases
}

fn case(group: &str, element: Element, call: &str, range: [f64; 2], tolerance: f64) -> Case {
    let real = if matches!(element, Element::Double) { "double" } else { "float" };
    let second = [("&t", " + t"), ("&q", " + (q & 7)")].iter().find(|(out, _)| call.contains(out));
    let second = second.map_or("", |(_, term)| term);
    let source = format!(
        "kernel void run(global const {real} *xs, global const {real} *ys, global {real} *sums) {{
            size_t i = get_global_id(0);
            {real} x = xs[i], y = ys[i], sum = 0, t;
            int n = 2 + (int)(2 * y), q;
            for (int k = 0; k < {CALLS_PER_ITEM}; k++, x += 0x1p-13f, y += 0x1p-13f, n ^= 1) {{
                {real} value = {call};
                sum += value{second};
            }}
            sums[i] = sum;
        }}"
    );
    let buffer = |name: &str, role, fill| Buffer {
        name: name.to_owned(),
        role,
        element,
        count: ITEMS,
        fill,
        extent: None,
    };
    let random = |[low, high]: [f64; 2]| Fill::Random { step: 0.0, low, high };
    Case {
        name: format!("{group}/{}", call.split('(').next().unwrap_or(call)),
        source,
        buffers: vec![
            buffer("xs", Role::In, random(range)),
            buffer("ys", Role::In, random([0.5, 4.0])),
            buffer("sums", Role::Out, Fill::Zero),
        ],
        launches: vec![Launch {
            kernel: "run".to_owned(),
            arguments: (0..3).map(Operand::Buffer).collect(),
            global: vec![ITEMS],
            local: vec![256],
        }],
        tolerance,
        ..Case::default()
    }
}
