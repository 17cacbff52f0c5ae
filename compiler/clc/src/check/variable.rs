//! Variables: where they live, their linkage and their initial values.

use gantry_cpp::{Loc, Symbol};
use gantry_ir::{Global, GlobalId, Linkage, Space};

use super::{Binding, Checker, Declaration, Result, Storage};
use crate::tree::{ExprId, ExprKind, Initializer, Stmt, StmtId, VarId, Variable};
use crate::types::{Kind, Qualifiers, Type, UNSIZED};

impl Checker<'_> {
    pub(super) fn new_variable(&mut self, ty: Type, loc: Loc) -> VarId {
        self.program.variables.push(Variable {
            name: Symbol::EMPTY,
            ty,
            align: self.program.types.align(ty),
            loc,
            global: None,
            initial: None,
            constant: None,
            is_initialized: false,
            address_taken: false,
            assigned: false,
        })
    }

    /// Zeroed, internal storage with a variable's size and alignment.
    pub(super) fn new_global(&mut self, name: String, var: VarId, space: Space) -> GlobalId {
        let Variable { ty, align, .. } = self.program.variables[var];
        let (size, linkage) = (self.program.types.size(ty), Linkage::Internal);
        let (init, relocations) = Default::default();
        self.program.globals.push(Global { name, linkage, space, size, align, init, relocations })
    }

    /// The address space of a variable, if it may be declared here.
    fn variable_space(&mut self, declaration: &Declaration) -> Result<Space> {
        use Space::*;
        let (ty, has_generic) = (declaration.ty, self.dialect.has_generic());
        let is_static =
            self.scopes.at_file_scope() || declaration.attributes.storage != Storage::None;
        let in_kernel =
            self.function.as_ref().is_some_and(|it| self.program.functions[it.id].kernel.is_some());
        let why = match (ty.kind, ty.space) {
            (Kind::Image(..), _) => "an image can only be a function's parameter",
            (_, None | Some(Private)) if !is_static => return Ok(Private),
            (Kind::Event, _) => "an event must be in private memory",
            (_, Some(Constant)) => return Ok(Constant),
            (Kind::Sampler, None) if ty.is_read_only() => return Ok(Constant),
            (Kind::Sampler, _) => "a sampler must be 'const', or in private or constant memory",
            (_, None | Some(Global)) if is_static && has_generic => return Ok(Global),
            _ if is_static && has_generic => {
                "a program-scope or static variable must be 'global' or 'constant'"
            }
            _ if is_static => "a program-scope or static variable must be 'constant' before CL2.0",
            (_, Some(Local)) if in_kernel || self.dialect.is_library => return Ok(Local),
            (_, Some(Local)) => "only a kernel can declare a variable in the local address space",
            _ => "a function's variable cannot be in the global or generic address space",
        };
        self.fail(declaration.loc, why)
    }

    pub fn declare_variable(
        &mut self,
        name: Symbol,
        declaration: &Declaration,
        has_initializer: bool,
    ) -> Result<VarId> {
        let Declaration { loc, ref attributes, .. } = *declaration;
        if attributes.is_kernel || attributes.is_inline {
            return self.fail(loc, "only a function can be 'kernel' or 'inline'");
        }
        let space = self.variable_space(declaration)?;
        let ty = declaration.ty.in_space(space);
        let is_import = attributes.storage == Storage::Extern && !has_initializer;
        if !is_import {
            self.allow_definition(ty, has_initializer, loc)?;
        }
        let has_linkage = self.scopes.at_file_scope() || attributes.storage == Storage::Extern;
        let var = match self.scopes.linked.get(&name).filter(|_| has_linkage) {
            Some(&earlier) => self.redeclare(name, earlier, ty, has_initializer, loc)?,
            None => {
                let var = self.new_variable(ty, loc);
                self.program.variables[var].name = name;
                self.bind_new(name, Binding::Variable(var), loc)?;
                if space != Space::Private {
                    let global = self.new_global(self.symbols.text(name).into(), var, space);
                    self.program.variables[var].global = Some(global);
                    if has_linkage && attributes.storage != Storage::Static {
                        self.program.globals[global].linkage = Linkage::Import;
                    }
                }
                var
            }
        };
        if has_linkage {
            self.scopes.linked.insert(name, var);
        }
        let variable = &mut self.program.variables[var];
        variable.align = variable.align.max(attributes.aligned.unwrap_or(1));
        if let Some(id) = variable.global {
            let global = &mut self.program.globals[id];
            (global.align, global.size) = (variable.align, self.program.types.size(variable.ty));
            if global.linkage == Linkage::Import && !is_import {
                // Several units may include a header that defines a sampler.
                let is_shared = attributes.weak || ty.kind == Kind::Sampler;
                global.linkage = if is_shared { Linkage::Weak } else { Linkage::Export };
            }
        }
        Ok(var)
    }

    fn allow_definition(&mut self, ty: Type, has_initializer: bool, loc: Loc) -> Result<()> {
        if !(has_initializer && matches!(ty.kind, Kind::Array(_, UNSIZED))) {
            self.require_complete(ty, loc, "the variable")?;
        }
        match (ty.space, has_initializer) {
            (Some(Space::Constant), false) => {
                self.fail(loc, "a variable in the constant address space must be initialized")
            }
            (Some(Space::Local), true) => {
                self.fail(loc, "a variable in the local address space cannot have an initializer")
            }
            _ => Ok(()),
        }
    }

    fn redeclare(
        &mut self,
        name: Symbol,
        var: VarId,
        ty: Type,
        has_initializer: bool,
        loc: Loc,
    ) -> Result<VarId> {
        let Variable { ty: old, loc: earlier, is_initialized, .. } = self.program.variables[var];
        if !self.program.types.compatible(old, ty) || old.space != ty.space {
            return Err(self.conflict(name, loc, earlier));
        }
        if is_initialized && has_initializer {
            return Err(self.redefinition(name, loc, earlier));
        }
        if self.program.types.layout(old).is_none() {
            let variable = &mut self.program.variables[var];
            (variable.ty, variable.align) = (ty, self.program.types.align(ty));
        }
        self.scopes.bind(name, Binding::Variable(var), loc);
        Ok(var)
    }

    /// Gives a variable its initial value, and the type that the initializer completed. For a
    /// private variable, gives the statement that does so.
    pub fn initialize(
        &mut self,
        var: VarId,
        ty: Type,
        initializer: Initializer,
    ) -> Result<Option<StmtId>> {
        let is_fixed = ty.kind == Kind::Sampler
            || (ty.is_read_only() && !ty.qualifiers.contains(Qualifiers::VOLATILE));
        let constant = match initializer.0[..] {
            [(0, value)] if is_fixed && !ty.is_aggregate() => self.folded(value),
            _ => None,
        };
        let variable = &mut self.program.variables[var];
        (variable.ty, variable.constant) = (ty, constant);
        if let Some(global) = variable.global {
            self.program.globals[global].size = self.program.types.size(ty);
            self.initialize_global(global, &initializer)?;
            self.program.variables[var].is_initialized = true;
            return Ok(None);
        }
        let parts = || initializer.0.iter().map(|&(_, part)| &self.program[part]);
        if ty.is_aggregate()
            && parts().all(|part| part.is_constant)
            && !parts().all(|part| matches!(part.kind, ExprKind::Const(0)))
            && let Ok(data) = self.data(&initializer)
        {
            let global = self.new_global("initializer".into(), var, Space::Constant);
            self.set_data(global, data);
            self.program.variables[var].initial = Some(global);
        }
        self.program.variables[var].is_initialized = true;
        Ok(Some(self.statement(Stmt::Declare(var, Some(initializer)))))
    }

    /// `(type){ ... }`
    pub fn compound_literal(
        &mut self,
        ty: Type,
        initializer: Initializer,
        loc: Loc,
    ) -> Result<ExprId> {
        if let ([(0, value)], false) = (&initializer.0[..], ty.is_aggregate())
            && (ty.is_vector() || self.function.is_none())
        {
            return Ok(*value);
        }
        let space = match ty.space {
            Some(Space::Constant) => Space::Constant,
            _ if self.function.is_some() => Space::Private,
            _ if self.dialect.has_generic() => Space::Global,
            _ => Space::Constant,
        };
        let ty = ty.in_space(space);
        let var = self.new_variable(ty, loc);
        if space != Space::Private {
            self.program.variables[var].global =
                Some(self.new_global("literal".into(), var, space));
        }
        let statement = self.initialize(var, ty, initializer)?;
        let statement = statement.unwrap_or_else(|| self.statement(Stmt::Block(Vec::new())));
        Ok(self.add(ExprKind::Literal(var, statement), ty, loc))
    }
}
