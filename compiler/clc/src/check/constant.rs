//! Constant expressions. Lowering folds constants, so it serves as the evaluator.

use std::collections::BTreeMap;

use gantry_ir::{GlobalId, Relocation};

use super::{Checker, Result};
use crate::lower::Evaluator;
use crate::tree::{ExprId, ExprKind, Initializer};
use crate::types::Type;

/// The most bytes that one variable's initializer may cover.
const INITIALIZED_BYTES: u64 = 256 << 20;

/// The first bytes of an initial value, and the addresses among them.
#[derive(Default)]
pub struct Data {
    bytes: Vec<u8>,
    /// By offset.
    relocations: BTreeMap<u64, Relocation>,
}

impl Data {
    /// Replaces `size` bytes with these, and then zeros.
    fn write(&mut self, offset: u64, size: u64, bytes: &[u8]) {
        self.relocations.extract_if(offset..offset + size, |_, _| true).for_each(drop);
        let (start, end) = (offset as usize, offset as usize + bytes.len());
        self.bytes.resize(self.bytes.len().max(end), 0);
        self.bytes[start..end].copy_from_slice(bytes);
        self.bytes[end..]
            .iter_mut()
            .take((size as usize).saturating_sub(bytes.len()))
            .for_each(|byte| *byte = 0);
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.insert(relocation.offset, relocation);
    }
}

impl Checker<'_> {
    /// The value of an integer scalar that is constant.
    pub fn integer_value(&self, expr: ExprId) -> Option<i128> {
        let ty = self.ty(expr);
        if !ty.is_integer() || !self.program[expr].is_constant || self.program[expr].is_lvalue {
            return None;
        }
        let bits = match self.program[expr].kind {
            ExprKind::Const(bits) => bits,
            _ => Evaluator::new(self.program).numbers(expr)?[0],
        };
        Some(ty.representation().value(bits))
    }

    /// As [`Self::integer_value`], for a place that needs one.
    pub fn required_integer(&mut self, expr: ExprId, what: &str) -> Result<i128> {
        let (value, loc) = (self.value(expr)?, self.loc(expr));
        self.integer_value(value)
            .ok_or_else(|| self.error(loc, format!("{what} must be an integer constant")))
    }

    /// A constant scalar or vector, with its arithmetic done.
    pub(super) fn folded(&mut self, expr: ExprId) -> Option<ExprId> {
        let (ty, loc) = (self.ty(expr), self.loc(expr));
        match self.program[expr].kind {
            ExprKind::Const(_) => return Some(expr),
            _ if !self.program[expr].is_constant || ty.is_aggregate() => return None,
            _ => {}
        }
        let numbers = Evaluator::new(self.program).numbers(expr)?;
        let lane = ty.element().map_or(ty, Type::from);
        let lanes: Vec<_> = numbers.iter().map(|&bits| self.constant(lane, bits, loc)).collect();
        if !ty.is_vector() {
            return Some(lanes[0]);
        }
        let list = self.list(&lanes);
        Some(self.add(ExprKind::Vector(list), ty, loc))
    }

    /// Fails with the part that is not constant, or that lies past the limit.
    pub(super) fn data(&self, initializer: &Initializer) -> std::result::Result<Data, ExprId> {
        let (mut data, mut evaluator) = (Data::default(), Evaluator::new(self.program));
        for &(offset, part) in &initializer.0 {
            let ty = self.ty(part);
            let size = self.program.types.size(ty);
            if offset.saturating_add(size) > INITIALIZED_BYTES {
                return Err(part);
            }
            if ty.is_aggregate() && matches!(self.program[part].kind, ExprKind::Const(_)) {
                data.write(offset, size, &[]);
                continue;
            }
            if let Some(source) = self.constant_aggregate(part) {
                let source = &self.program.globals[source];
                data.write(offset, size, &source.init);
                for &it in &source.relocations {
                    data.relocate(Relocation { offset: offset + it.offset, ..it });
                }
                continue;
            }
            let is_plain = self.program[part].is_constant && !ty.is_aggregate();
            let lanes = is_plain.then(|| evaluator.lanes(part)).flatten().ok_or(part)?;
            let step = ty.representation().bytes() as usize;
            for (offset, (bits, base)) in (offset..).step_by(step).zip(lanes) {
                let bytes = if base.is_some() { 0 } else { bits }.to_le_bytes();
                data.write(offset, step as u64, &bytes[..step]);
                if let Some(target) = base {
                    data.relocate(Relocation { offset, target, addend: bits as i64 });
                }
            }
        }
        Ok(data)
    }

    /// The storage of an object that is read whole, if it is initialised and never changes.
    fn constant_aggregate(&self, expr: ExprId) -> Option<GlobalId> {
        let ExprKind::Load(lvalue) = self.program[expr].kind else { return None };
        let (var, is_literal) = match self.program[lvalue].kind {
            ExprKind::Var(var) => (var, false),
            ExprKind::Literal(var, _) => (var, true),
            _ => return None,
        };
        let variable = &self.program.variables[var];
        let is_fixed = is_literal || (variable.is_initialized && variable.ty.is_read_only());
        variable.global.or(variable.initial).filter(|_| is_fixed)
    }

    /// Gives a global its initial value, which must be constant.
    pub(super) fn initialize_global(
        &mut self,
        global: GlobalId,
        initializer: &Initializer,
    ) -> Result<()> {
        let data = self.data(initializer).map_err(|part| {
            let is_large = self.program.globals[global].size > INITIALIZED_BYTES;
            let message = match is_large && self.program[part].is_constant {
                true => format!("an initializer may cover at most {} MiB", INITIALIZED_BYTES >> 20),
                false => "the initializer is not a compile-time constant".into(),
            };
            self.error(self.loc(part), message)
        })?;
        self.set_data(global, data);
        Ok(())
    }

    pub(super) fn set_data(&mut self, global: GlobalId, data: Data) {
        let global = &mut self.program.globals[global];
        global.init = data.bytes;
        global.relocations = data.relocations.into_values().collect();
    }
}
