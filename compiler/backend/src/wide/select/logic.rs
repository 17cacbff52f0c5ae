//! Bitwise operations on packets.
//!
//! `vpternlog` computes any function of three values. Each operation records the best *cut* of
//! the tree below it: up to three leaves, and its own truth table over them.

use gantry_ir::{Binary, Type, Value};
use smallvec::SmallVec;

use super::Selector;
use crate::wide::machine::Operand::{self, Use};
use crate::wide::machine::Reg;
use crate::wide::opcodes as ops;

/// The truth tables of the three operands themselves.
const COLUMNS: [u8; 3] = [0xf0, 0xcc, 0xaa];

#[derive(Clone)]
pub(super) struct Cut {
    leaves: SmallVec<[Value; 4]>,
    table: u8,
}

impl Cut {
    fn leaf(value: Value) -> Self {
        Self { leaves: SmallVec::from_slice(&[value]), table: COLUMNS[0] }
    }

    /// The truth table over `leaves`, which include this cut's own.
    fn table_over(&self, leaves: &[Value]) -> u8 {
        let column = |leaf| COLUMNS[leaves.iter().position(|other| other == leaf).expect("a leaf")];
        let output = |row: u8| {
            let inputs = self.leaves.iter().zip([4, 2, 1]);
            let own_row: u8 = inputs.map(|(leaf, weight)| (column(leaf) >> row & 1) * weight).sum();
            self.table >> own_row & 1
        };
        (0..8).map(|row| output(row) << row).sum()
    }

    fn combine(op: Binary, x: &Self, y: &Self) -> Option<Self> {
        let mut leaves = x.leaves.clone();
        leaves.extend(y.leaves.iter().copied().filter(|leaf| !x.leaves.contains(leaf)));
        let [x, y] = (leaves.len() <= 3).then(|| [x, y].map(|cut| cut.table_over(&leaves)))?;
        let table = match op {
            Binary::And => x & y,
            Binary::Or => x | y,
            _ => x ^ y,
        };
        Some(Self { leaves, table })
    }
}

impl Selector<'_> {
    pub(super) fn logic(&mut self, value: Value, op: Binary, x: Value, y: Value) -> Reg {
        let ty = self.ty(value);
        if !self.evex {
            return self.bitwise(op, ty, x, y);
        }
        let (cut, absorbed) = self.best_cut(value, op, x, y);
        let result = match cut.leaves.len() {
            _ if absorbed == 0 => self.bitwise(op, ty, x, y),
            ..3 if op == Binary::And && absorbed == 1 && self.one_flipped(x, y).is_some() => {
                self.bitwise(op, ty, x, y)
            }
            _ => self.ternary(ty, &cut),
        };
        self.cuts.insert(value, cut);
        result
    }

    /// The cut that takes in the most operands, and how many that is.
    fn best_cut(&self, value: Value, op: Binary, x: Value, y: Value) -> (Cut, usize) {
        let choices = |operand: Value| {
            let mut choices: SmallVec<[(Cut, usize); 3]> = SmallVec::new();
            choices.push((Cut::leaf(operand), 0));
            if let Some(flipped) = self.flipped(operand).filter(|_| self.is_local(operand)) {
                choices.push((Cut { table: !COLUMNS[0], ..Cut::leaf(flipped) }, 1));
            }
            let own = self.cuts.get(&operand).filter(|_| self.is_foldable(operand));
            choices.extend(own.map(|cut| (cut.clone(), 2)));
            choices
        };
        let mut left = choices(x);
        if self.flipped(value).is_some() {
            let (cut, weight) = left.pop().expect("a leaf at least");
            return (Cut { table: !cut.table, ..cut }, weight.min(1));
        }
        let right = choices(y);
        let pairs = left.iter().flat_map(|x| right.iter().map(move |y| (x, y)));
        let cuts = pairs.filter_map(|((x, a), (y, b))| Some((Cut::combine(op, x, y)?, [*a, *b])));
        let count = |weights: &[usize; 2]| weights.iter().filter(|&&weight| weight > 0).count();
        let best = cuts.max_by_key(|(cut, weights)| {
            (count(weights), weights[0] + weights[1], std::cmp::Reverse(cut.leaves.len()))
        });
        best.map(|(cut, weights)| (cut, count(&weights))).expect("two leaves always fit")
    }

    fn ternary(&mut self, ty: Type, cut: &Cut) -> Reg {
        let mut leaves = cut.leaves.clone();
        leaves.sort_by_key(|&leaf| std::cmp::Reverse(self.overwrite_rank(leaf)));
        leaves[1..].sort_by_key(|&leaf| self.memory_rank(leaf));
        if leaves.len() < 3 {
            leaves.insert_many(0, std::iter::repeat_n(leaves[0], 3 - leaves.len()));
        }
        let [first, second] = [leaves[0], leaves[1]].map(|leaf| self.reg(leaf));
        let third = if leaves[2] == leaves[0] { Use(first) } else { self.source(leaves[2]) };
        let operands = [Use(second), third, Operand::byte(cut.table_over(&leaves))];
        self.update(self.form(ops::TERNARY_LOGIC, ty), first, operands)
    }

    /// One `and`, `or` or `xor` of whole registers, whose write mask would have lanes of `ty`.
    pub(super) fn bitwise(&mut self, op: Binary, ty: Type, x: Value, y: Value) -> Reg {
        let (forms, (x, y)) = match (op, self.one_flipped(x, y)) {
            (Binary::And, Some(operands)) => (ops::AND_NOT, operands),
            (Binary::And, None) => (ops::AND, self.memory_last(x, y)),
            (Binary::Or, _) => (ops::OR, self.memory_last(x, y)),
            _ => (ops::XOR, self.memory_last(x, y)),
        };
        let operands = [Use(self.reg(x)), self.source(y)];
        self.def(self.form(forms, ty), self.full(), operands)
    }
}
