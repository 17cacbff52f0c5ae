//! The functions that the front end itself provides.

use gantry_cpp::Loc;
use gantry_ir::{AtomicOp, Cast, Op, Query, Space, SubGroupOp, Unary};

use super::convert::Purpose;
use super::{Checker, Result};
use crate::tree::{ExprId, ExprKind};
use crate::types::{self, Kind, Qualifiers, Scalar, Type};

impl Checker<'_> {
    /// `None` if the name is not an intrinsic's. The arguments are values.
    pub(super) fn intrinsic(
        &mut self,
        name: &[u8],
        args: &mut [ExprId],
        loc: Loc,
    ) -> Option<Result<ExprId>> {
        let name = std::str::from_utf8(name).ok()?;
        let outcome = if let Some(rest) = name.strip_prefix("as_") {
            let to = types::predefined(rest.as_bytes())
                .map(Type::from)
                .filter(|it| it.element().is_some())?;
            if let [operand] = *args { Some(self.reinterpret(operand, to, loc)) } else { None }
        } else if let Some(rest) = name.strip_prefix("__ir_").filter(|_| self.dialect.is_library) {
            self.instruction(rest, args, loc)
        } else if let Some(rest) = name.strip_prefix("__builtin_") {
            Some(self.compiler_builtin(rest, args, loc)?)
        } else if matches!(name, "to_global" | "to_local" | "to_private")
            && self.dialect.has_generic()
        {
            self.narrow_pointer(&name[3..], args, loc)
        } else if name == "printf" {
            (!args.is_empty()).then(|| self.printf(args, loc))
        } else {
            return None;
        };
        Some(outcome.unwrap_or_else(|| Err(self.no_match(name, args, loc))))
    }

    /// An instruction whose operands are converted to `types`.
    fn emit(
        &mut self,
        op: Op,
        result: Type,
        types: &[Type],
        args: &mut [ExprId],
        loc: Loc,
    ) -> Result<ExprId> {
        for (arg, &ty) in args.iter_mut().zip(types) {
            *arg = self.coerce(*arg, ty, Purpose::Passing)?;
        }
        let list = self.list(args);
        Ok(self.add(ExprKind::Instruction(op, list), result, loc))
    }

    /// `__ir_NAME`, or `None` if the name or the arguments are wrong.
    fn instruction(&mut self, name: &str, args: &mut [ExprId], loc: Loc) -> Option<Result<ExprId>> {
        let first = args.first().map_or(Kind::Void.into(), |&arg| self.ty(arg));
        if let Some(name) = name.strip_prefix("atomic_") {
            let op: AtomicOp = name.parse().ok()?;
            let target = self.program.types.target(first)?;
            let ty = Type::from(target.representation());
            let count = match op {
                AtomicOp::Load => 1,
                AtomicOp::CompareExchange => 3,
                _ => 2,
            };
            let op = Op::Atomic(op, target.space?);
            return (args.len() == count).then(|| self.emit(op, ty, &[first, ty, ty], args, loc));
        }
        if let Ok(mut query) = name.parse::<Query>() {
            let dimension = args.first().map_or(Some(0), |&arg| self.integer_value(arg));
            let dimension = dimension.filter(|it| (0..3).contains(it))? as u8;
            query.dimension_mut().into_iter().for_each(|own| *own = dimension);
            return Some(self.emit(Op::Query(query), Scalar::ULong.into(), &[], &mut [], loc));
        }
        if let Ok(op) = name.parse::<SubGroupOp>() {
            let (operand, result) = match op {
                SubGroupOp::Ballot => (Scalar::Bool.into(), Scalar::UInt.into()),
                _ => (first, first),
            };
            return Some(self.emit(
                Op::SubGroup(op),
                result,
                &[operand, Scalar::UInt.into()],
                args,
                loc,
            ));
        }
        let (op, operand, result) = match (name, args.len()) {
            ("barrier", 0) => (Op::Barrier, first, first),
            ("fence", 0) => (Op::Fence, first, first),
            ("clock", 0) => (Op::Clock, first, Scalar::ULong.into()),
            ("fromhalf", 1) => {
                (Op::Cast(Cast::FromHalf), Scalar::UShort.into(), Scalar::Float.into())
            }
            ("tohalf", 1) => (Op::Cast(Cast::ToHalf), Scalar::Float.into(), Scalar::UShort.into()),
            _ if first.scalar().is_none() => return None,
            ("fma", 3) => (Op::Fma, first, first),
            (_, 1) => (Op::Unary(name.parse().ok()?), first, first),
            (_, 2) => (Op::Binary(name.parse().ok()?), first, first),
            _ => return None,
        };
        Some(self.emit(op, result, &[operand; 3], args, loc))
    }

    /// `__builtin_NAME`, or `None` if there is no such function.
    fn compiler_builtin(
        &mut self,
        name: &str,
        args: &mut [ExprId],
        loc: Loc,
    ) -> Option<Result<ExprId>> {
        let expr = match (name, &*args) {
            ("inff" | "huge_valf", []) => self.float_constant(Scalar::Float, f64::INFINITY, loc),
            ("inf" | "huge_val", []) => self.float_constant(Scalar::Double, f64::INFINITY, loc),
            ("nanf", [_]) => self.constant(Scalar::Float, 0x7FC0_0000, loc),
            ("nan", [_]) => self.constant(Scalar::Double, 0x7FF8 << 48, loc),
            ("unreachable", []) | ("assume", [_]) => {
                let nothing = self.constant(Scalar::Int, 0, loc);
                self.convert(nothing, Kind::Void)
            }
            ("constant_p", &[operand]) => {
                self.constant(Scalar::Int, self.program[operand].is_constant.into(), loc)
            }
            ("expect", &[operand, likely]) => return Some(self.expect(operand, likely, loc)),
            (_, [_]) => {
                let (name, ty) =
                    name.strip_suffix('l').map_or((name, Scalar::UInt), |it| (it, Scalar::ULong));
                let op = name
                    .parse()
                    .ok()
                    .filter(|op| matches!(op, Unary::Clz | Unary::Ctz | Unary::Popcount))?;
                let count = self.emit(Op::Unary(op), ty.into(), &[ty.into()], args, loc);
                return Some(count.map(|count| self.convert(count, Scalar::Int)));
            }
            _ => return None,
        };
        Some(Ok(expr))
    }

    fn expect(&mut self, operand: ExprId, likely: ExprId, loc: Loc) -> Result<ExprId> {
        let value = self.coerce(operand, Scalar::Long.into(), Purpose::Passing)?;
        Ok(match self.integer_value(likely) {
            Some(likely) => self.add(ExprKind::Expect(value, likely != 0), self.ty(value), loc),
            None => value,
        })
    }

    /// `to_global` and its kin: the pointer if it is in `space`, and otherwise null.
    fn narrow_pointer(&mut self, space: &str, args: &[ExprId], loc: Loc) -> Option<Result<ExprId>> {
        let &[pointer] = args else { return None };
        let (ty, types) = (self.ty(pointer), &mut self.program.types);
        let target = types.target(ty).filter(|it| it.space != Some(Space::Constant))?;
        let result = types.pointer_to(target.in_space(space.parse().ok()?));
        let any = types.pointer_to(Type::from(Kind::Void).in_space(Space::Generic));
        let (held, null) = (self.held(pointer), self.constant(result, 0, loc));
        let (narrowed, generic) = (self.convert(held, result), self.convert(held, any));
        let test = format!("__is_{space}");
        let candidates = self.library_candidates(test.as_bytes());
        let choice = self
            .call_overloaded(test.as_bytes(), &candidates, &mut [generic], loc)
            .and_then(|inside| self.conditional(inside, Some(narrowed), null, loc));
        Some(choice.map(|choice| self.add(ExprKind::Let(pointer, choice), result, loc)))
    }

    fn printf(&mut self, args: &mut [ExprId], loc: Loc) -> Result<ExprId> {
        let text = Type { qualifiers: Qualifiers::CONST, ..Scalar::Char.into() };
        let format = self.program.types.pointer_to(text.in_space(Space::Constant));
        args[0] = self.coerce(args[0], format, Purpose::Passing)?;
        for arg in &mut args[1..] {
            let ty = self.ty(*arg);
            if ty.element().is_none() && !ty.is_pointer() {
                return self
                    .fail(self.loc(*arg), format!("'printf' cannot print {}", self.show(ty)));
            }
            if let Some(scalar) = ty.scalar() {
                *arg = self.convert(*arg, scalar.promoted());
            }
        }
        let list = self.list(args);
        Ok(self.add(ExprKind::Printf(list), Scalar::Int.into(), loc))
    }
}
