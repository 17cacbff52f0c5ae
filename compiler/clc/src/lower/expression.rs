//! The values of expressions, and branches on them.

use gantry_ir::{Binary, Block, Edge, Space, Value};
use smallvec::{SmallVec, smallvec};

use super::place::Address;
use super::{Lanes, Lowerer, lane_type};
use crate::tree::{BinaryOp, ExprId, ExprKind, LogicalOp, UnaryOp};
use crate::types::Type;

/// The most that an operand of `&&`, `||` or `?:` may cost and be evaluated needlessly.
const SPECULATION_COST: u8 = 8;

impl Lowerer<'_, '_> {
    /// The value of an expression. A struct or `void` has no lanes.
    ///
    /// A long chain of operators leans left, so first operands are followed in a loop.
    pub(super) fn value(&mut self, mut expr: ExprId) -> Lanes {
        use ExprKind::*;
        let mut chain = SmallVec::<[ExprId; 8]>::new();
        while let Convert(first)
        | Unary(_, first)
        | Binary(_, first, _)
        | Offset(first, _)
        | Logical(_, first, _)
        | Comma(first, _) = self.program[expr].kind
        {
            chain.push(expr);
            expr = first;
        }
        self.nested(|this| {
            let start = this.operand(expr);
            chain.iter().rev().fold(start, |first, &link| this.continue_chain(link, first))
        })
    }

    pub(super) fn scalar(&mut self, expr: ExprId) -> Value {
        self.value(expr)[0]
    }

    pub(super) fn discard(&mut self, expr: ExprId) {
        self.value(expr);
    }

    fn is_cheap(&self, expr: ExprId) -> bool {
        self.program[expr].cost <= SPECULATION_COST
    }

    fn continue_chain(&mut self, expr: ExprId, mut first: Lanes) -> Lanes {
        let ty = self.ty(expr);
        match self.program[expr].kind {
            ExprKind::Comma(_, second) => return self.value(second),
            ExprKind::Convert(_) if ty.is_void() => first.clear(),
            ExprKind::Convert(operand) => {
                let (from, to) = (self.ty(operand).representation(), ty.representation());
                first.iter_mut().for_each(|lane| *lane = self.convert(*lane, from, to));
                first.resize(ty.lanes().into(), first[0]);
            }
            ExprKind::Unary(op, operand) => first
                .iter_mut()
                .for_each(|lane| *lane = self.unary(op, *lane, self.ty(operand), ty)),
            ExprKind::Binary(op, left, right) => {
                let is_sum = matches!(op, BinaryOp::Add | BinaryOp::Subtract);
                let (operands, second) = (self.ty(left), self.value(right));
                let fusible = [left, right].map(|operand| is_sum && self.is_fusible(operand));
                for (lane, other) in first.iter_mut().zip(second) {
                    let pair = [*lane, other];
                    let fused = (0..2)
                        .filter(|&side| fusible[side])
                        .find_map(|side| self.fuse(op, pair, side, ty));
                    *lane = fused.unwrap_or_else(|| self.binary(op, pair, operands, ty));
                }
            }
            ExprKind::Offset(_, count) => {
                let (start, count) =
                    (Address::new(first[0], Space::Generic, 1), self.scalar(count));
                let moved = self.indexed(start, count, self.program.types.stride(ty));
                first[0] = self.pointer(moved);
            }
            ExprKind::Logical(op, left, right) => {
                let left = self.is_nonzero(first[0], self.ty(left).representation());
                let holds = self.logical(op, left, right);
                first[0] = self.truth_value(holds, ty);
            }
            _ => unreachable!("no other expression continues a chain"),
        }
        first
    }

    fn is_fusible(&self, mut expr: ExprId) -> bool {
        if let ExprKind::Held(original) = self.program[expr].kind {
            expr = original;
        }
        matches!(self.program[expr].kind, ExprKind::Binary(BinaryOp::FusibleMultiply, ..))
    }

    fn logical(&mut self, op: LogicalOp, left: Value, right: ExprId) -> Value {
        let is_and = op == LogicalOp::And;
        match self.func.as_const(left) {
            Some(bits) if (bits != 0) == is_and => self.condition(right),
            Some(_) => left,
            None if self.is_cheap(right) => {
                let right = self.condition(right);
                self.op(if is_and { Binary::And } else { Binary::Or }, left, right)
            }
            None => {
                let (more, join) = (self.func.add_block(), self.func.add_block());
                let decided = Edge::new(join, &[self.int(self.func.ty(left), (!is_and).into())]);
                let (yes, no) =
                    if is_and { (more.into(), decided) } else { (decided, more.into()) };
                self.builder().branch(left, yes, no);
                self.block = more;
                let right = self.condition(right);
                self.builder().jump(Edge::new(join, &[right]));
                self.block = join;
                self.func.add_param(join, self.func.ty(left))
            }
        }
    }

    fn operand(&mut self, expr: ExprId) -> Lanes {
        let (program, ty) = (self.program, self.ty(expr));
        match program[expr].kind {
            _ if ty.is_aggregate() => {
                self.address(expr);
                Lanes::new()
            }
            ExprKind::Const(bits) => smallvec![self.func.constant(lane_type(ty), bits)],
            ExprKind::Vector(parts) => {
                program.list(&parts).iter().flat_map(|&part| self.value(part)).collect()
            }
            ExprKind::Load(lvalue) => {
                let place = self.place(lvalue);
                self.read(&place)
            }
            ExprKind::AddressOf(lvalue) => {
                let address = self.address(lvalue);
                smallvec![self.pointer(address)]
            }
            ExprKind::Swizzle(vector, swizzle) => {
                let mut lanes = self.value(vector);
                lanes.push(self.int(lane_type(ty), 0));
                swizzle.lanes().iter().map(|&lane| lanes[usize::from(lane)]).collect()
            }
            ExprKind::Lane(vector, index) => {
                let (lanes, index) = (self.value(vector), self.scalar(index));
                smallvec![self.choose(&lanes, index)]
            }
            ExprKind::Reinterpret(operand) => {
                let lanes = self.value(operand);
                self.reinterpret(&lanes, ty)
            }
            ExprKind::Expect(operand, _) => self.value(operand),
            ExprKind::Conditional(condition, yes, no) => self.conditional(condition, [yes, no], ty),
            ExprKind::Assign(target, value) => {
                let (lanes, place) = (self.value(value), self.place(target));
                self.write(&place, &lanes);
                lanes
            }
            ExprKind::Update { target, operand, value, gives_old } => {
                let (right, place) = (self.value(operand), self.place(target));
                let old = self.read(&place);
                let new = self.holding([(operand, right), (target, old.clone())], value);
                self.write(&place, &new);
                if gives_old { old } else { new }
            }
            ExprKind::Let(bound, body) => {
                let lanes = self.value(bound);
                self.holding([(bound, lanes)], body)
            }
            ExprKind::Held(original) => {
                self.held.iter().rfind(|held| held.0 == original).expect("it is held").1.clone()
            }
            ExprKind::Call(function, args) => self.call(expr, function, program.list(&args)),
            ExprKind::CallEachLane(function, args, lanes) => {
                self.call_each_lane(expr, function, program.list(&args), lanes)
            }
            ExprKind::Instruction(op, args) => self.instruction(op, program.list(&args), ty),
            ExprKind::Printf(args) => smallvec![self.printf(expr, program.list(&args))],
            ExprKind::Statements(block, last) => {
                self.statement(block);
                last.map_or_else(Lanes::new, |last| self.value(last))
            }
            _ => unreachable!("the checker loads each lvalue whose value is needed"),
        }
    }

    fn holding<const N: usize>(&mut self, values: [(ExprId, Lanes); N], expr: ExprId) -> Lanes {
        self.held.extend(values);
        let lanes = self.value(expr);
        self.held.truncate(self.held.len() - N);
        lanes
    }

    fn conditional(&mut self, condition: ExprId, arms: [ExprId; 2], ty: Type) -> Lanes {
        let are_cheap = arms.iter().all(|&arm| self.is_cheap(arm));
        let conditions = if self.ty(condition).is_vector() {
            self.value(condition).iter().map(|&lane| self.is_negative(lane)).collect()
        } else if are_cheap || self.program[condition].is_constant {
            let holds = self.condition(condition);
            match self.func.as_const(holds) {
                Some(bits) => return self.value(arms[usize::from(bits == 0)]),
                None if are_cheap => Lanes::from_elem(holds, ty.lanes().into()),
                None => {
                    let blocks = [self.func.add_block(), self.func.add_block()];
                    self.branch_on(holds, blocks);
                    return self.either(blocks, arms, Self::value);
                }
            }
        } else {
            let blocks = self.fork(condition);
            return self.either(blocks, arms, Self::value);
        };
        let [yes, no] = arms.map(|arm| self.value(arm));
        (0..yes.len()).map(|lane| self.select(conditions[lane], yes[lane], no[lane])).collect()
    }

    /// Joins what `lower` makes of two expressions, each in a block of its own.
    pub(super) fn either(
        &mut self,
        blocks: [Block; 2],
        arms: [ExprId; 2],
        mut lower: impl FnMut(&mut Self, ExprId) -> Lanes,
    ) -> Lanes {
        let join = self.func.add_block();
        let mut lanes = Lanes::new();
        for (block, arm) in blocks.into_iter().zip(arms) {
            self.block = block;
            lanes = lower(self, arm);
            self.builder().jump(Edge::new(join, &lanes));
        }
        self.block = join;
        lanes.iter().map(|&lane| self.func.add_param(join, self.func.ty(lane))).collect()
    }

    /// Whether a scalar is not zero.
    fn condition(&mut self, expr: ExprId) -> Value {
        let value = self.scalar(expr);
        self.is_nonzero(value, self.ty(expr).representation())
    }

    /// Branches to two new blocks, for when the condition holds and when it does not.
    pub(super) fn fork(&mut self, condition: ExprId) -> [Block; 2] {
        let blocks = [self.func.add_block(), self.func.add_block()];
        if let Some(likely) = self.expectation(condition, 4) {
            self.func[blocks[usize::from(likely)]].cold = true;
        }
        self.branch(condition, blocks);
        blocks
    }

    /// What `__builtin_expect` says of a condition, looking through so many operators.
    fn expectation(&self, expr: ExprId, depth: u8) -> Option<bool> {
        let inner = |operand| self.expectation(operand, depth.checked_sub(1)?);
        match self.program[expr].kind {
            ExprKind::Expect(_, likely) => Some(likely),
            ExprKind::Convert(operand) => inner(operand),
            ExprKind::Unary(UnaryOp::Not, operand) => inner(operand).map(|likely| !likely),
            ExprKind::Logical(op, left, right) => {
                let (decisive, sides) = (Some(op == LogicalOp::Or), [inner(left), inner(right)]);
                if sides.contains(&decisive) { decisive } else { sides[0].and(sides[1]) }
            }
            _ => None,
        }
    }

    /// Ends the block with a branch to `targets[0]` if the condition holds, or else `targets[1]`.
    pub(super) fn branch(&mut self, mut expr: ExprId, mut targets: [Block; 2]) {
        let mut later = SmallVec::<[_; 4]>::new();
        loop {
            match self.program[expr].kind {
                ExprKind::Unary(UnaryOp::Not, operand) => {
                    (expr, targets) = (operand, [targets[1], targets[0]])
                }
                ExprKind::Expect(operand, _) => expr = operand,
                ExprKind::Logical(op, left, right) if !self.is_cheap(right) => {
                    let block = self.func.add_block();
                    later.push((block, right, targets));
                    targets[usize::from(op == LogicalOp::Or)] = block;
                    expr = left;
                }
                _ => break,
            }
        }
        self.locate(expr);
        let holds = self.condition(expr);
        self.branch_on(holds, targets);
        for (block, right, targets) in later.into_iter().rev() {
            self.block = block;
            self.nested(|this| this.branch(right, targets));
        }
    }

    pub(super) fn branch_on(&mut self, holds: Value, targets: [Block; 2]) {
        self.builder().branch_or_jump(holds, targets[0], targets[1]);
    }
}
