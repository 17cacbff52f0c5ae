//! Statements: labels, jumps, switches and returns.

use cranelift_entity::PrimaryMap;
use gantry_cpp::{Loc, Symbol};
use gantry_ir::FuncId;
use rustc_hash::FxHashMap;

use super::convert::Purpose;
use super::{Checker, Result};
use crate::tree::{BinaryOp, Case, ExprId, ExprKind, LabelId, Stmt, StmtId, Switch, VarId};
use crate::types::{Kind, Type};

/// The function whose body is being read.
pub struct FunctionState {
    pub id: FuncId,
    pub result: Type,
    pub params: Vec<VarId>,
    pub has_return: bool,
    /// Where each label is defined, and in which region.
    labels: PrimaryMap<LabelId, Option<(Loc, usize)>>,
    named_labels: FxHashMap<Symbol, LabelId>,
    gotos: Vec<(Symbol, Loc, usize)>,
    /// A *region* is the body or a statement expression, numbered in order of their starts. Each
    /// has the number of the last region within it.
    regions: Vec<usize>,
    region: usize,
    /// The constructs that are open, innermost last.
    open: Vec<Construct>,
}

enum Construct {
    Loop,
    Switch { value: ExprId, cases: Vec<Case>, default: Option<(LabelId, Loc)> },
    Region { outer: usize },
}

impl FunctionState {
    pub fn new(id: FuncId, result: Type, params: Vec<VarId>) -> Self {
        let (labels, named_labels, gotos, open) = Default::default();
        let regions = vec![usize::MAX];
        Self {
            id,
            result,
            params,
            has_return: false,
            labels,
            named_labels,
            gotos,
            regions,
            region: 0,
            open,
        }
    }

    fn named_label(&mut self, name: Symbol) -> LabelId {
        *self.named_labels.entry(name).or_insert_with(|| self.labels.push(None))
    }
}

impl Checker<'_> {
    fn state(&mut self) -> &mut FunctionState {
        self.function.as_mut().expect("statements are in functions")
    }

    pub fn statement(&mut self, statement: Stmt) -> StmtId {
        self.program.stmts.push(statement)
    }

    pub fn expression_statement(&mut self, expr: ExprId) -> Result<StmtId> {
        let value = self.value(expr)?;
        if matches!(self.program[value].kind, ExprKind::Binary(BinaryOp::Equal, ..))
            && !self.program[value].parenthesized
            && self.state().region == 0
        {
            self.diagnostics.warning(self.loc(value), "the result of the comparison is unused");
            self.diagnostics.help("use '=' to assign");
        }
        Ok(self.statement(Stmt::Expr(value)))
    }

    pub fn label(&mut self, name: Symbol, loc: Loc) -> Result<StmtId> {
        let state = self.state();
        let label = state.named_label(name);
        if let Some((earlier, _)) = state.labels[label].replace((loc, state.region)) {
            return Err(self.clash(
                loc,
                format!("redefinition of label {}", self.quote(name)),
                earlier,
            ));
        }
        Ok(self.statement(Stmt::Label(label)))
    }

    pub fn goto(&mut self, name: Symbol, loc: Loc) -> StmtId {
        let state = self.state();
        let label = state.named_label(name);
        state.gotos.push((name, loc, state.region));
        self.statement(Stmt::Goto(label))
    }

    pub(super) fn check_jumps(&mut self, state: &FunctionState) {
        for &(name, loc, from) in &state.gotos {
            match state.labels[state.named_labels[&name]] {
                None => self.error(loc, format!("use of undeclared label {}", self.quote(name))),
                Some((_, to)) if (to..=state.regions[to]).contains(&from) => continue,
                Some(_) => self.error(loc, "cannot jump into a statement expression"),
            };
        }
    }

    /// `break`, or else `continue`.
    pub fn leave(&mut self, is_break: bool, loc: Loc) -> Result<StmtId> {
        let found = self.state().open.iter().rev().any(|construct| match construct {
            Construct::Loop => true,
            Construct::Switch { .. } => is_break,
            Construct::Region { .. } => false,
        });
        match (found, is_break) {
            (true, true) => Ok(self.statement(Stmt::Break)),
            (true, false) => Ok(self.statement(Stmt::Continue)),
            (false, true) => self.fail(loc, "'break' is not in a loop or a switch"),
            (false, false) => self.fail(loc, "'continue' is not in a loop"),
        }
    }

    pub fn return_statement(&mut self, value: Option<ExprId>, loc: Loc) -> Result<StmtId> {
        self.state().has_return = true;
        let result = self.state().result;
        let value = match value {
            None if result.is_void() => None,
            None => {
                return self.fail(loc, format!("the function must return {}", self.show(result)));
            }
            Some(value) if !result.is_void() => {
                Some(self.coerce(value, result, Purpose::Returning)?)
            }
            Some(value) if self.ty(value).is_void() => Some(self.value(value)?),
            Some(value) => {
                return self.fail(self.loc(value), "a 'void' function cannot return a value");
            }
        };
        Ok(self.statement(Stmt::Return(value)))
    }

    pub fn begin_loop(&mut self) {
        self.state().open.push(Construct::Loop);
    }

    pub fn end_loop(&mut self) {
        self.state().open.pop();
    }

    /// The promoted value that a switch chooses by.
    pub fn switch_value(&mut self, expr: ExprId) -> Result<ExprId> {
        let value = self.value(expr)?;
        let ty = self.ty(value);
        if !ty.is_integer() {
            return self
                .fail(self.loc(expr), format!("a switch needs an integer, not {}", self.show(ty)));
        }
        Ok(self.convert(value, ty.representation().promoted()))
    }

    pub fn begin_switch(&mut self, value: ExprId) {
        self.state().open.push(Construct::Switch { value, cases: Vec::new(), default: None });
    }

    /// `case LOW ... HIGH`, or without a range, `default`.
    pub fn case(&mut self, range: Option<[i128; 2]>, loc: Loc) -> Result<StmtId> {
        let state = self.function.as_mut().expect("statements are in functions");
        let label = state.labels.push(None);
        let innermost = state.open.iter_mut().rfind(|it| !matches!(it, Construct::Loop));
        let Some(Construct::Switch { value, cases, default }) = innermost else {
            return self.fail(loc, "the label is not in a switch");
        };
        let scalar = self.program[*value].ty.representation();
        if let Some([low, high]) = range.map(|range| range.map(|it| scalar.value(it as u64))) {
            cases.extend((low <= high).then_some(Case { low, high, label, loc }));
        } else if let Some((_, earlier)) = default.replace((label, loc)) {
            return Err(self.clash(loc, "a switch can have only one 'default'".into(), earlier));
        }
        Ok(self.statement(Stmt::Label(label)))
    }

    pub fn end_switch(&mut self, body: StmtId) -> StmtId {
        let Some(Construct::Switch { value, mut cases, default }) = self.state().open.pop() else {
            unreachable!("a switch is open");
        };
        cases.sort_by_key(|case| case.low);
        for pair in cases.windows(2).filter(|pair| pair[1].low <= pair[0].high) {
            self.clash(pair[1].loc, format!("duplicate case value {}", pair[1].low), pair[0].loc);
        }
        self.statement(Stmt::Switch(Switch { value, body, cases, default: default.map(|it| it.0) }))
    }

    pub fn begin_statement_expression(&mut self, loc: Loc) -> Result<()> {
        let Some(state) = &mut self.function else {
            return self.fail(loc, "a statement expression must be in a function");
        };
        state.open.push(Construct::Region { outer: state.region });
        state.region = state.regions.len();
        state.regions.push(0);
        Ok(())
    }

    pub fn end_statement_expression(&mut self, mut statements: Vec<StmtId>, loc: Loc) -> ExprId {
        let state = self.state();
        if let Some(Construct::Region { outer }) = state.open.pop() {
            let last = state.regions.len() - 1;
            state.regions[std::mem::replace(&mut state.region, outer)] = last;
        }
        let last = statements.last().and_then(|&last| match self.program.stmts[last] {
            Stmt::Expr(value) => Some(value),
            _ => None,
        });
        statements.truncate(statements.len() - usize::from(last.is_some()));
        let block = self.statement(Stmt::Block(statements));
        let ty = last.map_or(Kind::Void.into(), |it| self.ty(it));
        self.add(ExprKind::Statements(block, last), ty, loc)
    }
}
