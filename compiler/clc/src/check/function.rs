//! Function declarations and definitions.

use gantry_cpp::{Loc, Symbol};
use gantry_ir::{FuncId, Space};

use super::statement::FunctionState;
use super::{Binding, Checker, Declaration, Parameter, Result, Storage};
use crate::tree::{Body, Function, Signature, StmtId, VarId};
use crate::types::{Kind, Type};

impl Checker<'_> {
    /// The type that a parameter declared as `ty` has.
    pub fn parameter_type(&mut self, ty: Type, loc: Loc) -> Result<Type> {
        if let Some(item) = self.program.types.item(ty) {
            return self.pointer_type(item, loc);
        }
        match (ty.kind, ty.space) {
            (Kind::Void, _) => self.fail(loc, "a parameter cannot have type 'void'"),
            (Kind::Image(..), Some(Space::Global)) | (_, None | Some(Space::Private)) => {
                Ok(Type { space: None, ..ty })
            }
            _ => self.fail(loc, "a parameter cannot have an address space of its own"),
        }
    }

    pub fn declare_function(
        &mut self,
        name: Symbol,
        declaration: &Declaration,
        params: &[Parameter],
    ) -> Result<FuncId> {
        let Declaration { ty: result, loc, ref attributes, .. } = *declaration;
        if result.is_array() || matches!(result.kind, Kind::Image(..)) {
            return self.fail(loc, format!("a function cannot return {}", self.show(result)));
        }
        let params = params.iter().map(|param| param.ty.unqualified()).collect();
        let signature = Signature { result: result.unqualified(), params };
        let id = match self.defining.take() {
            Some(builtin) => builtin,
            None => self.find_or_add_function(name, declaration, &signature)?,
        };
        let function = &mut self.program.functions[id];
        if function.signature.is_none() {
            (function.name, function.loc) = (self.symbols.text(name).into(), loc);
            function.is_static =
                attributes.storage == Storage::Static || function.builtin.is_some();
            function.overloadable = attributes.overloadable || function.builtin.is_some();
            function.signature = Some(signature);
        }
        function.is_weak |= attributes.weak || attributes.is_inline;
        function.is_external |= !attributes.is_inline || attributes.storage == Storage::Extern;
        if attributes.is_kernel || function.kernel.is_some() {
            self.declare_kernel(id, declaration)?;
        }
        Ok(id)
    }

    fn find_or_add_function(
        &mut self,
        name: Symbol,
        declaration: &Declaration,
        signature: &Signature,
    ) -> Result<FuncId> {
        let (loc, types, functions) =
            (declaration.loc, &self.program.types, &self.program.functions);
        let earlier = self.scopes.functions.get(&name).map_or(&[][..], |it| it);
        let same = earlier.iter().copied().find(|&id| {
            let (old, new) = (&functions[id].signature().params, &signature.params);
            old.len() == new.len() && old.iter().zip(new).all(|(&a, &b)| types.compatible(a, b))
        });
        let overloads =
            |id: FuncId| declaration.attributes.overloadable && functions[id].overloadable;
        let conflict = match same {
            Some(id) => same
                .filter(|_| !types.compatible(functions[id].signature().result, signature.result)),
            None => earlier.first().copied().filter(|&id| !overloads(id)),
        };
        if let Some(other) = conflict.map(|id| functions[id].loc) {
            return Err(self.conflict(name, loc, other));
        }
        if !matches!(self.scopes.own_binding(name), Some((Binding::Functions, _))) {
            self.bind_new(name, Binding::Functions, loc)?;
        }
        Ok(same.unwrap_or_else(|| {
            let id = self.program.functions.push(Function::default());
            self.scopes.functions.entry(name).or_default().push(id);
            id
        }))
    }

    /// Declares the parameters, in a scope that the caller has opened. `id` is `None` if the
    /// declaration had an error, and then the body is checked and thrown away.
    pub fn begin_function(
        &mut self,
        mut id: Option<FuncId>,
        declaration: &Declaration,
        params: &[Parameter],
    ) {
        let (loc, result) = (declaration.loc, declaration.ty.unqualified());
        if let Some(Function { body: Some(_), name, loc: earlier, .. }) =
            id.map(|id| &self.program.functions[id])
        {
            self.clash(loc, format!("redefinition of '{name}'"), *earlier);
            id = None;
        }
        let id = id.unwrap_or_else(|| {
            let kernel = declaration.attributes.is_kernel.then(Default::default);
            self.program.functions.push(Function { kernel, ..Function::default() })
        });
        self.program.functions[id].loc = loc;
        if !result.is_void() {
            self.require_complete(result, loc, "the result").ok();
        }
        // Each instance of a built-in has its own address spaces.
        let mut spaces =
            self.program.functions[id].builtin.clone().into_iter().flat_map(|it| it.spaces);
        let mut signature = Signature { result, params: Default::default() };
        let mut variables = Vec::with_capacity(params.len());
        for param in params {
            let mut ty = param.ty;
            if let Some(target) = self.program.types.target(ty)
                && let Some(space) = spaces.next()
            {
                ty.kind = self.program.types.pointer_to(target.in_space(space)).kind;
            }
            signature.params.push(ty.unqualified());
            variables.push(self.declare_parameter(param, ty));
        }
        self.program.functions[id].signature = Some(signature);
        if self.program.functions[id].kernel.is_some() {
            self.define_kernel(id, params);
        }
        self.function = Some(FunctionState::new(id, result, variables));
    }

    fn declare_parameter(&mut self, param: &Parameter, ty: Type) -> VarId {
        let var = self.new_variable(ty.in_space(Space::Private), param.loc);
        let usable =
            !param.is_poisoned && self.require_complete(ty, param.loc, "the parameter").is_ok();
        if let Some(name) = param.name {
            let binding = if usable { Binding::Variable(var) } else { Binding::Poisoned };
            self.bind_new(name, binding, param.loc).ok();
        }
        var
    }

    /// `end` is the closing brace.
    pub fn end_function(&mut self, block: StmtId, end: Loc) {
        let Some(state) = self.function.take() else { return };
        self.check_jumps(&state);
        if !state.result.is_void() && !state.has_return && !self.diagnostics.has_errors() {
            self.diagnostics.warning(end, "the function does not return a value");
        }
        self.program.functions[state.id].body = Some(Body { params: state.params, block });
    }

    /// The value of `__func__`.
    pub fn function_name(&self) -> Vec<u8> {
        self.function
            .as_ref()
            .map_or(Vec::new(), |it| self.program.functions[it.id].name.clone().into())
    }
}
