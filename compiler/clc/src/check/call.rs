//! Calls.

use gantry_cpp::{Loc, Symbol, Version};
use gantry_ir::FuncId;

use super::convert::Purpose;
use super::overload::{Callee, Candidate};
use super::{Binding, Checker, Reported, Result};
use crate::library::{self, Instance};
use crate::tree::{ExprId, ExprKind, ExprList, Signature};

impl Checker<'_> {
    pub fn call(&mut self, name: Symbol, args: &mut [ExprId], loc: Loc) -> Result<ExprId> {
        for arg in &mut *args {
            *arg = self.value(*arg)?;
        }
        let text = &self.symbols[name];
        match self.scopes.binding(name) {
            Some(Binding::Poisoned) => Err(Reported),
            Some(Binding::Functions) => {
                let own = self.scopes.functions[&name].clone();
                if !self.program.functions[own[0]].overloadable {
                    return self.call_own(own[0], args, loc);
                }
                let mut candidates = self.builtin_candidates(name).to_vec();
                for id in own {
                    let signature = self.program.functions[id].signature().clone();
                    candidates.push(Candidate { signature, callee: Callee::Own(id) });
                }
                self.call_overloaded(text, &candidates, args, loc)
            }
            Some(_) => self.fail(loc, format!("{} is not a function", self.quote(name))),
            None => {
                if let Some(outcome) = self.intrinsic(text, args, loc) {
                    return outcome;
                }
                let candidates = self.builtin_candidates(name);
                if candidates.is_empty() {
                    return Err(self.undeclared_function(name, loc));
                }
                self.call_overloaded(text, &candidates, args, loc)
            }
        }
    }

    fn undeclared_function(&mut self, name: Symbol, loc: Loc) -> Reported {
        self.error(loc, format!("use of undeclared function {}", self.quote(name)));
        let text = &self.symbols[name];
        if !text.starts_with(b"__") && library::overloads(text).any(|it| it.is_in(Version::V3_0)) {
            self.diagnostics.help("it needs a later OpenCL C: build with -cl-std=CL3.0");
        } else {
            self.suggest_name(name, |binding| matches!(binding, Binding::Functions));
        }
        self.scopes.bind(name, Binding::Poisoned, loc);
        Reported
    }

    pub(super) fn call_overloaded(
        &mut self,
        name: &[u8],
        candidates: &[Candidate],
        args: &mut [ExprId],
        loc: Loc,
    ) -> Result<ExprId> {
        let chosen = self.resolve(name, candidates, args, loc)?;
        let definition = match chosen.callee {
            Callee::Own(function) => return self.call_own(function, args, loc),
            Callee::Builtin(definition, _) => definition,
        };
        let targets =
            chosen.signature.params.iter().filter_map(|&it| self.program.types.target(it));
        let instance = Instance { definition, spaces: targets.filter_map(|it| it.space).collect() };
        let function = self.program.builtin(&instance);
        let list = self.arguments(&chosen.signature, args)?;
        let kind = match chosen.lanes {
            1 => ExprKind::Call(function, list),
            lanes => ExprKind::CallEachLane(function, list, lanes),
        };
        Ok(self.add(kind, chosen.signature.result, loc))
    }

    fn call_own(&mut self, function: FuncId, args: &mut [ExprId], loc: Loc) -> Result<ExprId> {
        let callee = &self.program.functions[function];
        let signature = callee.signature().clone();
        let (wanted, given) = (signature.params.len(), args.len());
        if wanted != given {
            let (name, declared) = (callee.name.clone(), callee.loc);
            let amount = if given < wanted { "few" } else { "many" };
            self.error(
                loc,
                format!("too {amount} arguments to '{name}': expected {wanted}, have {given}"),
            );
            self.diagnostics.note(declared, format!("'{name}' is declared here"));
            return Err(Reported);
        }
        if !signature.result.is_void() {
            self.require_complete(signature.result, loc, "the result")?;
        }
        let list = self.arguments(&signature, args)?;
        Ok(self.add(ExprKind::Call(function, list), signature.result, loc))
    }

    fn arguments(&mut self, signature: &Signature, args: &mut [ExprId]) -> Result<ExprList> {
        for (arg, &param) in args.iter_mut().zip(&signature.params) {
            *arg = self.coerce(*arg, param, Purpose::Passing)?;
        }
        Ok(self.list(args))
    }
}
