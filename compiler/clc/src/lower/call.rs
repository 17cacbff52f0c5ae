//! Calls, and the receiving of parameters and kernel arguments.

use gantry_ir::{self as ir, ArgInfo, ArgKind, Compare, FuncId, Op, Space, SubGroupOp, Value};
use smallvec::SmallVec;

use super::place::{Address, Place, Storage};
use super::{Lanes, Lowerer, lane_type};
use crate::tree::{ExprId, Signature, VarId};
use crate::types::Type;

fn is_returned_in_memory(ty: Type) -> bool {
    ty.is_aggregate() || ty.is_vector()
}

pub fn result_type(ty: Type) -> ir::Type {
    if ty.is_void() || is_returned_in_memory(ty) { ir::Type::VOID } else { lane_type(ty) }
}

pub fn parameter_types(signature: &Signature) -> Vec<ir::Type> {
    let result = is_returned_in_memory(signature.result).then_some(ir::Type::PTR);
    let lanes = signature
        .params
        .iter()
        .flat_map(|&ty| std::iter::repeat_n(lane_type(ty), ty.lanes().into()));
    result.into_iter().chain(lanes).collect()
}

impl Lowerer<'_, '_> {
    pub(super) fn receive_parameters(&mut self, signature: &Signature, params: &[VarId]) {
        let (mut given, types) =
            (Lanes::from_slice(self.func.params()).into_iter(), &self.program.types);
        let private = |pointer, ty| Address::new(pointer, Space::Private, types.align(ty));
        if is_returned_in_memory(signature.result) {
            self.result = given.next().map(|pointer| private(pointer, signature.result));
        }
        for (&param, &ty) in params.iter().zip(&signature.params) {
            let lanes: Lanes = given.by_ref().take(ty.lanes().into()).collect();
            if ty.is_aggregate() {
                self.storage.insert(param, Storage::Given(private(lanes[0], ty)));
            } else {
                let place = self.variable_place(param);
                self.write(&place, &lanes);
            }
        }
    }

    pub(super) fn receive_argument(&mut self, param: VarId, info: &ArgInfo) {
        let variable = &self.program.variables[param];
        let (ty, lane) = (variable.ty, lane_type(variable.ty));
        let lanes: Lanes = if ty.is_aggregate() || matches!(info.kind, ArgKind::Image(..)) {
            let block = self.emit(Op::ArgBlock, ir::Type::PTR, &[]);
            let align = self.program.types.align(ty).min(8);
            // An address of its own tells checked mode which argument an access belongs to.
            let offset = self.int(ir::Type::I64, info.offset.into());
            let start = self.emit(Op::PtrAdd, ir::Type::PTR, &[block, offset]);
            let given = Address::new(start, Space::Constant, align);
            if ty.is_aggregate() && variable.is_only_read() {
                self.storage.insert(param, Storage::Given(given));
                return;
            } else if ty.is_aggregate() {
                let own = self.variable_address(param);
                return self.fill(own, Some(given), ty);
            }
            Lanes::from_slice(&[start])
        } else {
            let offsets = (info.offset..).step_by(lane.bytes() as usize).take(ty.lanes().into());
            offsets.map(|offset| self.emit(Op::Arg(offset), lane, &[])).collect()
        };
        let place = self.variable_place(param);
        self.write(&place, &lanes);
    }

    fn emit_call(
        &mut self,
        expr: ExprId,
        function: FuncId,
        args: &[ExprId],
        result: Option<Address>,
    ) -> Value {
        let mut values: Lanes = result.iter().map(|result| result.base).collect();
        for &arg in args {
            if self.ty(arg).is_aggregate() {
                let copy = self.temporary(self.ty(arg));
                self.store_expression(copy, arg);
                values.push(copy.base);
            } else {
                values.extend(self.value(arg));
            }
        }
        self.locate(expr);
        self.emit(Op::Call(function), result_type(self.ty(expr)), &values)
    }

    pub(super) fn call_for_aggregate(
        &mut self,
        expr: ExprId,
        function: FuncId,
        args: &[ExprId],
    ) -> Address {
        let result = self.temporary(self.ty(expr));
        self.emit_call(expr, function, args, Some(result));
        result
    }

    pub(super) fn call(&mut self, expr: ExprId, function: FuncId, args: &[ExprId]) -> Lanes {
        let ty = self.ty(expr);
        if is_returned_in_memory(ty) {
            let result = self.call_for_aggregate(expr, function, args);
            return self.read(&Place::in_memory(result, ty));
        }
        let result = self.emit_call(expr, function, args, None);
        (!ty.is_void()).then_some(result).into_iter().collect()
    }

    pub(super) fn call_each_lane(
        &mut self,
        expr: ExprId,
        function: FuncId,
        args: &[ExprId],
        lanes: u8,
    ) -> Lanes {
        let values: SmallVec<[Lanes; 3]> = args.iter().map(|&arg| self.value(arg)).collect();
        let (ty, types) = (self.ty(expr), &self.program.types);
        let result = if ty.is_void() { ir::Type::VOID } else { lane_type(ty) };
        self.locate(expr);
        let call_lane = |lane: u8| {
            let own =
                args.iter().zip(&values).map(|(&arg, values)| match types.target(self.ty(arg)) {
                    Some(target) if target.is_vector() => {
                        let bytes = u64::from(lane) * u64::from(lane_type(target).bytes());
                        self.pointer(Address::new(values[0], Space::Generic, 1).at(bytes))
                    }
                    _ => values[usize::from(lane) % values.len()],
                });
            let own: Lanes = own.collect();
            self.emit(Op::Call(function), result, &own)
        };
        (0..lanes).map(call_lane).filter(|_| !ty.is_void()).collect()
    }

    pub(super) fn instruction(&mut self, op: Op, args: &[ExprId], ty: Type) -> Lanes {
        let mut values: Lanes = args.iter().map(|&arg| self.scalar(arg)).collect();
        if op == Op::SubGroup(SubGroupOp::Ballot) {
            values[0] = self.compare_imm(Compare::Ne, values[0], 0);
        }
        let result = self.emit(op, result_type(ty), &values);
        (!ty.is_void()).then_some(result).into_iter().collect()
    }

    pub(super) fn printf(&mut self, expr: ExprId, args: &[ExprId]) -> Value {
        let format = self.scalar(args[0]);
        let argument = |&arg| {
            let (scalar, lanes) = (self.ty(arg).representation(), self.value(arg));
            (scalar.bytes(), lanes.iter().map(|&lane| self.computable(lane, scalar)).collect())
        };
        let args: Vec<_> = args[1..].iter().map(argument).collect();
        self.locate(expr);
        self.builder().printf(format, &args)
    }
}
