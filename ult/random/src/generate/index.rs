//! Integer expressions whose values the generator knows, for each work-item.
//!
//! That knowledge lets a kernel index memory in any way, with no mask to keep it in bounds, and use
//! signed arithmetic that never overflows in a work-item that runs it, but may in the others.

use std::rc::Rc;

use super::types::{Kind, Ty};

/// The least and the greatest value.
pub type Span = (i128, i128);

/// For each work-item of the launch, whether it may be running.
pub type Items = Rc<[bool]>;

#[derive(Clone, Debug)]
pub struct Index {
    pub text: String,
    pub ty: Ty,
    /// For each work-item, unless it cannot get here.
    pub spans: Rc<[Option<Span>]>,
    /// Whether all work-items of a group see the same value.
    pub uniform: bool,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub text: String,
    pub may_hold: Items,
    pub may_fail: Items,
    pub uniform: bool,
}

pub fn literal(value: i128) -> (String, Ty) {
    let fits = |ty: Ty| (ty.min() + 1..=ty.max()).contains(&value);
    let (suffix, ty) = match () {
        _ if fits(Ty::INT) => ("", Ty::INT),
        _ if fits(Ty::LONG) => ("L", Ty::LONG),
        _ => ("UL", Ty::ULONG),
    };
    (if value < 0 { format!("({value}{suffix})") } else { format!("{value}{suffix}") }, ty)
}

impl Index {
    pub fn new(
        text: impl Into<String>,
        ty: Ty,
        items: &Items,
        span: impl Fn(usize) -> Span,
    ) -> Self {
        let spans =
            items.iter().enumerate().map(|(item, &runs)| runs.then(|| span(item))).collect();
        Self { text: text.into(), ty, spans, uniform: false }
    }

    pub fn constant(value: i128, items: &Items) -> Self {
        let (text, ty) = literal(value);
        Self { uniform: true, ..Self::new(text, ty, items, |_| (value, value)) }
    }

    pub fn named(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self.clone() }
    }

    /// The same expression, where only these work-items get.
    pub fn within(&self, items: &Items) -> Self {
        let spans = self.spans.iter().zip(items.iter()).map(|(span, &runs)| span.filter(|_| runs));
        Self { spans: spans.collect(), ..self.clone() }
    }

    /// Over all work-items.
    pub fn span(&self) -> Span {
        self.spans
            .iter()
            .flatten()
            .copied()
            .reduce(|x, y| (x.0.min(y.0), x.1.max(y.1)))
            .unwrap_or((0, 0))
    }

    pub fn cast(&self, ty: Ty) -> Self {
        let spans = self.spans.iter().map(|span| span.map(|span| wrap(span, ty))).collect();
        Self { text: format!("(({ty}){})", self.text), ty, spans, uniform: self.uniform }
    }

    /// `op` is an operator, `min` or `max`. `None` if the result could be undefined.
    pub fn apply(&self, op: &str, other: &Self) -> Option<Self> {
        let is_shift = matches!(op, "<<" | ">>");
        let ty = self.ty.common(if is_shift { Ty::INT } else { other.ty });
        let combine = |(x, y): (&Option<Span>, &Option<Span>)| {
            let Some((x, y)) = x.zip(*y) else { return Some(None) };
            let defined = !is_shift || y.0 >= 0 && y.1 < ty.bits.into();
            let exact = arithmetic(op, wrap(x, ty), wrap(y, ty)).filter(|_| defined)?;
            (ty.kind == Kind::Unsigned || wrap(exact, ty) == exact).then(|| Some(wrap(exact, ty)))
        };
        let spans =
            self.spans.iter().zip(other.spans.iter()).map(combine).collect::<Option<_>>()?;
        let text = match op {
            "min" | "max" => format!("{op}(({ty}){}, ({ty}){})", self.text, other.text),
            _ => format!("({} {op} {})", self.text, other.text),
        };
        Some(Self { text, ty, spans, uniform: self.uniform && other.uniform })
    }

    pub fn compare(&self, op: &str, other: &Self) -> Condition {
        let ty = self.ty.common(other.ty);
        let outcomes = |(x, y): (&Option<Span>, &Option<Span>)| {
            let Some((x, y)) = x.zip(*y) else { return (false, false) };
            let (x, y) = (wrap(x, ty), wrap(y, ty));
            let (less, equal, greater) = (x.0 < y.1, x.0 <= y.1 && y.0 <= x.1, x.1 > y.0);
            match op {
                "<" => (less, equal || greater),
                "<=" => (less || equal, greater),
                ">" => (greater, less || equal),
                ">=" => (greater || equal, less),
                "==" => (equal, less || greater),
                _ => (less || greater, equal),
            }
        };
        let (hold, fail): (Vec<_>, Vec<_>) =
            self.spans.iter().zip(other.spans.iter()).map(outcomes).unzip();
        Condition {
            text: format!("({} {op} {})", self.text, other.text),
            may_hold: hold.into(),
            may_fail: fail.into(),
            uniform: self.uniform && other.uniform,
        }
    }
}

impl Condition {
    pub fn not(self) -> Self {
        Self {
            text: format!("(!{})", self.text),
            may_hold: self.may_fail,
            may_fail: self.may_hold,
            ..self
        }
    }

    /// `op` is `&&`, `&`, `||` or `|`.
    pub fn join(&self, op: &str, other: &Self) -> Self {
        let merge = |x: &Items, y: &Items, both: bool| -> Items {
            x.iter().zip(y.iter()).map(|(&x, &y)| if both { x && y } else { x || y }).collect()
        };
        Self {
            text: format!("({} {op} {})", self.text, other.text),
            may_hold: merge(&self.may_hold, &other.may_hold, op.starts_with('&')),
            may_fail: merge(&self.may_fail, &other.may_fail, op.starts_with('|')),
            uniform: self.uniform && other.uniform,
        }
    }
}

/// What becomes of a span on conversion to `ty`.
fn wrap((low, high): Span, ty: Ty) -> Span {
    let turns = |value: i128| (value - ty.min()) >> ty.bits;
    let excess = turns(low) << ty.bits;
    if turns(low) == turns(high) { (low - excess, high - excess) } else { (ty.min(), ty.max()) }
}

/// The span of the mathematical result.
fn arithmetic(op: &str, x: Span, y: Span) -> Option<Span> {
    let corners = |op: fn(i128, i128) -> Option<i128>| {
        let all = [op(x.0, y.0)?, op(x.0, y.1)?, op(x.1, y.0)?, op(x.1, y.1)?];
        Some((all.into_iter().min()?, all.into_iter().max()?))
    };
    let (exact, natural) = (x.0 == x.1 && y.0 == y.1, x.0 >= 0 && y.0 >= 0);
    match op {
        "+" => corners(i128::checked_add),
        "-" => corners(i128::checked_sub),
        "*" => corners(|x, y| x.checked_mul(y).filter(|product| product.abs() < 1 << 120)),
        "/" if y.0 > 0 => corners(i128::checked_div),
        "<<" if natural && y.1 < 40 => corners(|x, y| Some(x << y)),
        ">>" if (0..64).contains(&y.0) && y.1 < 64 => corners(|x, y| Some(x >> y)),
        "min" => corners(|x, y| Some(x.min(y))),
        "max" => corners(|x, y| Some(x.max(y))),
        "%" if y.0 > 0 && exact => corners(i128::checked_rem),
        "%" if y.0 > 0 => Some((if x.0 < 0 { 1 - y.1 } else { 0 }, y.1 - 1)),
        "&" if exact => corners(|x, y| Some(x & y)),
        "&" if y.0 >= 0 => Some((0, y.1)),
        "|" if exact => corners(|x, y| Some(x | y)),
        "^" if exact => corners(|x, y| Some(x ^ y)),
        "|" | "^" if natural => {
            Some((0, ((x.1 | y.1) as u128 + 1).next_power_of_two() as i128 - 1))
        }
        _ => None,
    }
}
