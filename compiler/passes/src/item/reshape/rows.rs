//! Turns a flat launch into the rows, and planes, that its kernel divides the id into.
//!
//!     x = id % 28; y = id / 28 % 28; c = id / 784;    =>    x, y and c are the three ids
//!
//! With short rows, most gangs of a flat launch would straddle two, and have to gather.

use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Builder, Cast, Compare, Function, Op, Query, Type, Value};
use rustc_hash::FxHashMap;

use super::{new_id, replace_ids};
use crate::Facts;

/// Shorter rows are the channels of something, and gangs seldom straddle longer ones.
const WIDTHS: std::ops::RangeInclusive<u64> = 6..=512;

/// The digits of the id that a value holds: it is `id % high / low`.
#[derive(Clone, Copy, PartialEq)]
struct Digits {
    low: u64,
    /// `None` if it has all the higher ones.
    high: Option<u64>,
}

pub fn fold(func: &mut Function, facts: &Facts, global: [u64; 3]) -> Option<[u64; 3]> {
    let [items, 1, 1] = global else { return None };
    let digits = find_digits(func);
    let least_above = |unit: u64| {
        let units = digits.values().map(|digits| digits.low);
        units.filter(|&low| low > unit && low % unit == 0 && low < items).min()
    };
    let width = least_above(1).filter(|width| WIDTHS.contains(width))?;
    let lanes = if width < 16 { width.next_power_of_two() } else { width.next_multiple_of(16) };
    (10 * width >= 7 * lanes).then_some(())?;
    let plane = least_above(width).unwrap_or(items.next_multiple_of(width));
    let (units, sizes) = ([1, width, plane], [width, plane / width, items.div_ceil(plane)]);

    let compose = |b: &mut Builder, Digits { low, high }: Digits| {
        let first = units.iter().position(|&unit| unit == low)?;
        let end = high.map_or(Some(3), |high| units.iter().position(|&unit| unit == high))?;
        let terms: Vec<Value> = (first..end)
            .map(|dimension| {
                let id = new_id(b, dimension as u8);
                b.binary_imm(Binary::Mul, id, (units[dimension] / low) as i64)
            })
            .collect();
        terms.into_iter().reduce(|x, y| b.binary(Binary::Add, x, y))
    };
    let whole = |b: &mut Builder| {
        compose(b, Digits { low: 1, high: None }).expect("there are three digits")
    };
    replace_ids(func, facts, whole, |b, value| {
        let narrow = compose(b, *digits.get(&value)?)?;
        Some(b.resize(b.ty(value), false, narrow))
    });
    if sizes.iter().product::<u64>() > items {
        let [body, done] = [(); 2].map(|()| func.add_block());
        let empty = func[done].clone();
        func[body] = std::mem::replace(&mut func[Function::ENTRY], empty);
        let mut b = Builder::new(func, Function::ENTRY);
        let id = whole(&mut b);
        let is_real = b.compare_imm(Compare::LtS, id, items as i64);
        b.branch(is_real, body, done);
    }
    Some(sizes)
}

fn find_digits(func: &Function) -> FxHashMap<Value, Digits> {
    let mut found = FxHashMap::<Value, Digits>::default();
    for value in func.insts_in(Cfg::new(func).order()) {
        let inst = &func[value];
        let digits = || {
            if inst.op == Op::Query(Query::GlobalId(0)) {
                return Some(Digits { low: 1, high: None });
            }
            let Digits { low, high } = *found.get(inst.args.first()?)?;
            let constant =
                inst.args.get(1).and_then(|&y| func.as_const(y)).filter(|&y| y < 1 << 30);
            let (is_quotient, divisor) = match inst.op {
                Op::Cast(Cast::Trunc | Cast::Sext | Cast::Zext)
                    if inst.ty.bits() >= Type::I32.bits() =>
                {
                    (true, 1)
                }
                Op::Binary(Binary::DivU) => (true, constant?),
                Op::Binary(Binary::ShrU | Binary::ShrS) => {
                    (true, 1 << constant.filter(|&count| count < 30)?)
                }
                Op::Binary(Binary::RemU) => (false, constant?),
                Op::Binary(Binary::And) => {
                    (false, Some(constant? + 1).filter(|it| it.is_power_of_two())?)
                }
                _ => return None,
            };
            let unit = Some(low * divisor).filter(|&unit| {
                (1..1 << 30).contains(&unit) && high.is_none_or(|high| high % unit == 0)
            })?;
            Some(if is_quotient {
                Digits { low: unit, high }
            } else {
                Digits { low, high: Some(unit) }
            })
        };
        if let Some(digits) = digits() {
            found.insert(value, digits);
        }
    }
    found
}
