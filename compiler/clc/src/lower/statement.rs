//! Statements.

use gantry_ir::{Block, Compare, SwitchCase, Type};

use super::Lowerer;
use crate::tree::{Case, ExprId, LabelId, Loop, Stmt, StmtId, Switch};

impl Lowerer<'_, '_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        if self.func.insts.len() > self.room {
            return;
        }
        self.nested(|this| match &this.program.stmts[id] {
            &Stmt::Expr(expr) => {
                this.locate(expr);
                this.discard(expr);
            }
            &Stmt::Declare(var, None) => this.start_lifetime(var),
            Stmt::Declare(var, Some(initializer)) => {
                if let Some(&(_, first)) = initializer.0.first() {
                    this.locate(first);
                }
                this.initialize(*var, initializer);
            }
            Stmt::Block(statements) => statements.iter().for_each(|&inner| this.statement(inner)),
            Stmt::If(arms, otherwise) => this.if_chain(arms, *otherwise),
            Stmt::Loop(repeated) => this.repeat(repeated),
            Stmt::Switch(switch) => this.switch(switch),
            &Stmt::Label(label) => {
                let block = this.label(label);
                this.fall_into(block);
            }
            &Stmt::Goto(label) => {
                let block = this.label(label);
                this.leave_for(block);
            }
            Stmt::Break => {
                this.leave_for(this.break_to.expect("the checker found a loop or a switch"))
            }
            Stmt::Continue => this.leave_for(this.continue_to.expect("the checker found a loop")),
            &Stmt::Return(value) => this.return_statement(value),
        });
    }

    fn label(&mut self, label: LabelId) -> Block {
        *self.labels[label].get_or_insert_with(|| self.func.add_block())
    }

    fn fall_into(&mut self, block: Block) {
        self.builder().jump(block);
        self.block = block;
    }

    /// Jumps away. What follows goes in a block that nothing reaches.
    fn leave_for(&mut self, block: Block) {
        self.stay_in_loop();
        self.builder().jump(block);
        self.block = self.func.add_block();
    }

    /// Gives the code before a `break`, `return` or `goto` an edge, never taken, to the next trip.
    /// That makes it part of the loop, so that its sub-group functions see only the work-items that
    /// leave in the same trip.
    fn stay_in_loop(&mut self) {
        if let Some(latch) = self.continue_to.filter(|_| self.program.has_sub_group_calls) {
            let (always, onward) = (self.int(Type::BOOL, 1), self.func.add_block());
            self.builder().branch(always, onward, latch);
            self.block = onward;
        }
    }

    fn return_statement(&mut self, expr: Option<ExprId>) {
        let value = expr.and_then(|expr| {
            self.locate(expr);
            let Some(result) = self.result else { return self.value(expr).first().copied() };
            self.store_expression(result, expr);
            None
        });
        self.stay_in_loop();
        self.builder().ret(value);
        self.block = self.func.add_block();
    }

    fn if_chain(&mut self, arms: &[(ExprId, StmtId)], otherwise: Option<StmtId>) {
        let join = self.func.add_block();
        for &(condition, body) in arms {
            let [yes, no] = self.fork(condition);
            self.block = yes;
            self.statement(body);
            self.builder().jump(join);
            self.block = no;
        }
        if let Some(body) = otherwise {
            self.statement(body);
        }
        self.fall_into(join);
    }

    fn repeat(&mut self, repeated: &Loop) {
        let [header, latch, exit] = [(); 3].map(|()| self.func.add_block());
        self.func[header].unroll = repeated.unroll;
        self.fall_into(header);
        if let Some(condition) = repeated.condition.filter(|_| repeated.tests_first) {
            let body = self.func.add_block();
            self.branch(condition, [body, exit]);
            self.block = body;
        }
        let outer = (self.break_to.replace(exit), self.continue_to.replace(latch));
        self.statement(repeated.body);
        (self.break_to, self.continue_to) = outer;
        self.fall_into(latch);
        if let Some(step) = repeated.step {
            self.discard(step);
        }
        match repeated.condition.filter(|_| !repeated.tests_first) {
            Some(condition) => self.branch(condition, [header, exit]),
            None => self.builder().jump(header),
        }
        self.block = exit;
    }

    fn switch(&mut self, switch: &Switch) {
        self.locate(switch.value);
        let (value, exit) = (self.scalar(switch.value), self.func.add_block());
        let default = switch.default.map_or(exit, |label| self.label(label));
        let signed = self.ty(switch.value).representation().is_signed();
        let less = if signed { Compare::LtS } else { Compare::LtU };
        let case = |case: &Case| SwitchCase {
            low: case.low as i64,
            high: case.high as i64,
            edge: self.label(case.label).into(),
        };
        let cases: Vec<_> = switch.cases.iter().map(case).collect();
        self.builder().switch(value, less, &cases, &default.into());
        // Nothing reaches what comes before the first label.
        self.block = self.func.add_block();
        let outer = self.break_to.replace(exit);
        self.statement(switch.body);
        self.break_to = outer;
        self.fall_into(exit);
    }
}
