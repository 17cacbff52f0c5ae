//! Structs and arrays: their values, copies and initialisation.
//!
//! A small one is moved scalar by scalar, in the scalars' own types, so that it can later be kept
//! in registers. A large one is moved by a loop.

use gantry_ir::{self as ir, Binary, Compare, Edge};

use super::place::{Address, Place};
use super::{Lanes, Lowerer, lane_type};
use crate::tree::{ExprId, ExprKind, Initializer, VarId};
use crate::types::{Kind, Type, Types};

/// The most scalars that are moved without a loop.
const MOST_PIECES: usize = 128;

/// The type in which to move memory that is not taken apart by field.
fn unit(types: &Types, ty: Type) -> ir::Type {
    match types.item(ty) {
        Some(item) => unit(types, item),
        None if ty.is_aggregate() => ir::Type::int(1 << types.size(ty).trailing_zeros().min(2)),
        None => lane_type(ty),
    }
}

/// The offset and type of each scalar in an object, unless there are too many.
fn pieces(types: &Types, ty: Type) -> Option<Vec<(u64, ir::Type)>> {
    let (mut pieces, mut pending) = (Vec::new(), vec![(0, ty)]);
    while let Some((offset, ty)) = pending.pop() {
        let (size, room) = (types.size(ty), (MOST_PIECES - pieces.len() - pending.len()) as u64);
        let indices = |count: u64| (count <= room).then_some(0..count);
        match ty.kind {
            _ if size == 0 => {}
            Kind::Array(item, length) => {
                let (item, stride) = (types[item], types.size(types[item]));
                pending.extend(
                    indices(length.into())?.rev().map(|index| (offset + index * stride, item)),
                );
            }
            Kind::Record(id) if !types.records[id].is_union => {
                let fields = &types.records[id].fields;
                indices(fields.len() as u64)?;
                pending.extend(fields.iter().rev().map(|it| (offset + it.offset, it.ty)));
            }
            _ => {
                let unit = unit(types, ty);
                let bytes = u64::from(unit.bytes());
                let count = if ty.is_aggregate() { size / bytes } else { ty.lanes().into() };
                pieces.extend(indices(count)?.map(|index| (offset + index * bytes, unit)));
            }
        }
    }
    Some(pieces)
}

impl Lowerer<'_, '_> {
    /// The memory that holds a struct's value, until something else is evaluated.
    pub(super) fn aggregate(&mut self, expr: ExprId) -> Address {
        let ty = self.ty(expr);
        match self.program[expr].kind {
            ExprKind::Load(lvalue) => self.address(lvalue),
            ExprKind::Assign(target, value) => {
                let (from, to) = (self.address(value), self.address(target));
                self.locate(expr);
                self.fill(to, Some(from), ty);
                to
            }
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.address(second)
            }
            ExprKind::Statements(block, Some(last)) => {
                self.statement(block);
                self.address(last)
            }
            ExprKind::Conditional(condition, yes, no) => {
                let (result, blocks) = (self.temporary(ty), self.fork(condition));
                self.either(blocks, [yes, no], |this, arm| {
                    this.store_expression(result, arm);
                    Lanes::new()
                });
                result
            }
            ExprKind::Call(function, args) => {
                self.call_for_aggregate(expr, function, self.program.list(&args))
            }
            _ => unreachable!("no other expression gives a struct"),
        }
    }

    /// Copies an object, or without a source, zeroes it.
    pub(super) fn fill(&mut self, to: Address, from: Option<Address>, ty: Type) {
        let types = &self.program.types;
        if let Some(pieces) = pieces(types, ty) {
            // Loading all first tells later passes that the stores change nothing that is read.
            let values: Vec<_> =
                pieces.iter().map(|&(at, ty)| self.piece(from.map(|it| it.at(at)), ty)).collect();
            return pieces
                .iter()
                .zip(values)
                .for_each(|(&(at, _), value)| self.store(to.at(at), value));
        }
        let (unit, body, done) = (unit(types, ty), self.func.add_block(), self.func.add_block());
        let bytes = u64::from(unit.bytes());
        let (index, zero) = (self.func.add_param(body, ir::Type::I64), self.int(ir::Type::I64, 0));
        self.builder().jump(Edge::new(body, &[zero]));
        self.block = body;
        let (from, to) =
            (from.map(|from| self.indexed(from, index, bytes)), self.indexed(to, index, bytes));
        let value = self.piece(from, unit);
        self.store(to, value);
        let next = self.op_imm(Binary::Add, index, 1);
        let more = self.compare_imm(Compare::LtS, next, (types.size(ty) / bytes) as i64);
        self.builder().branch(more, Edge::new(body, &[next]), done);
        self.block = done;
    }

    fn piece(&mut self, from: Option<Address>, ty: ir::Type) -> ir::Value {
        match from {
            Some(from) => self.load(from, ty),
            None => self.int(ty, 0),
        }
    }

    /// Stores the value of an expression of any type.
    pub(super) fn store_expression(&mut self, to: Address, expr: ExprId) {
        let ty = self.ty(expr);
        if ty.is_aggregate() {
            let is_zero = matches!(self.program[expr].kind, ExprKind::Const(_));
            let from = (!is_zero).then(|| self.address(expr));
            self.fill(to, from, ty);
        } else {
            let lanes = self.value(expr);
            self.write(&Place::in_memory(to, ty), &lanes);
        }
    }

    pub(super) fn initialize(&mut self, var: VarId, Initializer(parts): &Initializer) {
        let (variable, types) = (&self.program.variables[var], &self.program.types);
        if self.shared_storage(var).is_some() {
            return;
        }
        if !variable.ty.is_aggregate() {
            let (lanes, place) = (self.value(parts[0].1), self.variable_place(var));
            return self.write(&place, &lanes);
        }
        let to = self.variable_address(var);
        if let Some(initial) = variable.initial.filter(|_| parts.len() > MOST_PIECES) {
            let from = self.global_address(initial);
            return self.fill(to, Some(from), variable.ty);
        }
        let follows = |end, &(offset, part): &(u64, ExprId)| {
            (offset == end).then(|| end + types.size(self.ty(part)))
        };
        if parts.iter().try_fold(0, follows) != Some(types.size(variable.ty)) {
            self.fill(to, None, variable.ty);
        }
        for &(offset, part) in parts {
            self.store_expression(to.at(offset), part);
        }
    }
}
