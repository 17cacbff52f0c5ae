//! Functions and calls, by the convention of the OpenCL C front end.
//!
//! A function takes each lane of each parameter in turn, and a condition as a byte. A struct or an
//! array is passed as the address of the caller's private copy. A composite result goes to an
//! address that comes first.

use std::rc::Rc;

use gantry_ir::{self as ir, FuncId, Function, Linkage, Space};
use spirv::{FunctionParameterAttribute, Op};

use crate::binary::{Instruction, Operands};
use crate::memory::{Place, stored_type};
use crate::reader::{Leaves, Reader, Value};
use crate::types::Kind;
use crate::{Id, Result};

#[derive(Clone)]
pub struct Callee {
    pub function: FuncId,
    pub result: Id,
    pub params: Rc<[Parameter]>,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub id: Id,
    pub ty: Id,
    /// Whether it points to a copy that the caller makes.
    pub is_copied: bool,
}

impl<'m> Reader<'m> {
    /// Gives the function's id and its blocks. `rest` is what follows its `OpFunction`.
    pub fn declare_function<'i>(
        &mut self,
        mut operands: Operands<'_>,
        rest: &'i [Instruction<'m>],
    ) -> Result<(Id, &'i [Instruction<'m>])> {
        let [result, id, _control] = operands.words()?;
        let start = rest.iter().position(|inst| inst.op == Op::Label).unwrap_or(rest.len());
        let mut params = Vec::new();
        for inst in rest[..start].iter().filter(|inst| inst.op == Op::FunctionParameter) {
            let [ty, id] = { inst.operands }.words()?;
            let is_copied = self.binary.has_attribute(id, FunctionParameterAttribute::ByVal);
            params.push(Parameter { id, ty, is_copied });
        }
        let (name, linkage) = self.symbol(id)?;
        let is_import = linkage == Linkage::Import;
        ensure!(is_import == (start == rest.len()), "{name:?} needs either a body or an import");

        let types: Vec<_> = params.iter().map(|param| param.ty).collect();
        let mut func = self.signature(name, result, &types)?;
        func.linkage = linkage;
        let callee =
            Callee { function: self.module.functions.push(func), result, params: params.into() };
        ensure!(self.callees.insert(id, callee).is_none(), "%{id} is taken");
        Ok((id, &rest[start..]))
    }

    /// A function that has no body yet.
    pub fn signature(&mut self, name: String, result: Id, params: &[Id]) -> Result<Function> {
        let mut types =
            Vec::from_iter(self.is_returned_in_memory(result)?.then_some(ir::Type::PTR));
        for &ty in params {
            if self.ty(ty)?.kind.is_aggregate() {
                types.push(ir::Type::PTR);
            } else {
                types.extend(self.leaves(ty)?.iter().map(|leaf| stored_type(leaf.ty)));
            }
        }
        let result = self.ty(result)?.kind.scalar().map_or(ir::Type::VOID, stored_type);
        Ok(Function::new(name, &types, result))
    }

    fn is_returned_in_memory(&self, ty: Id) -> Result<bool> {
        let kind = &self.ty(ty)?.kind;
        Ok(kind.is_aggregate() || matches!(kind, Kind::Vector(..)))
    }

    pub fn define_function(&mut self, id: Id, body: &[Instruction<'m>]) -> Result {
        let callee = self.callees[&id].clone();
        self.begin(self.module.functions[callee.function].clone());
        let mut given = Leaves::from(self.func.params()).into_iter();
        let in_memory = self.is_returned_in_memory(callee.result)?;
        self.flow.result = (callee.result, if in_memory { given.next() } else { None });
        for &Parameter { id, ty, .. } in callee.params.iter() {
            let leaves = if self.ty(ty)?.kind.is_aggregate() {
                let address = given.next().expect("the signature has the address");
                self.load(Place::new(address, Space::Private, self.ty(ty)?.align), ty)?
            } else {
                let leaves = self.leaves(ty)?.into_iter().zip(&mut given);
                leaves.map(|(leaf, value)| self.restored(leaf.ty, value)).collect()
            };
            self.define(id, ty, leaves)?;
        }
        self.blocks(body)?;
        self.module.functions[callee.function] = self.end();
        Ok(())
    }

    pub fn return_value(&mut self, leaves: &[ir::Value]) -> Result {
        let (ty, address) = self.flow.result;
        self.check(ty, leaves)?;
        let returned = match address {
            Some(address) => {
                self.store(Place::new(address, Space::Private, self.ty(ty)?.align), ty, leaves)?;
                None
            }
            None => leaves.first().map(|&leaf| self.stored(leaf)),
        };
        self.builder().ret(returned);
        Ok(())
    }

    pub fn callee(&self, id: Id) -> Result<Callee> {
        self.callees.get(&id).cloned().ok_or_else(|| format!("%{id} is not a function"))
    }

    pub fn function_call(&mut self, mut operands: Operands<'_>) -> Result<Leaves> {
        let callee = self.callee(operands.word()?)?;
        let mut args = self.values(operands.0)?;
        ensure!(args.len() == callee.params.len(), "the number of arguments is wrong");
        for (arg, _) in args.iter_mut().zip(&*callee.params).filter(|it| it.1.is_copied) {
            let (place, ty) = self.place(arg)?;
            arg.leaves = vec![self.private_copy(place, ty)?];
        }
        self.call(callee.function, callee.result, &args)
    }

    pub fn call(&mut self, function: FuncId, result: Id, args: &[Value]) -> Result<Leaves> {
        let place =
            self.is_returned_in_memory(result)?.then(|| self.temporary(result)).transpose()?;
        let mut values = Leaves::from_iter(place.map(|place| place.address));
        for arg in args {
            if self.ty(arg.ty)?.kind.is_aggregate() {
                let copy = self.temporary(arg.ty)?;
                self.store(copy, arg.ty, &arg.leaves)?;
                values.push(copy.address);
            } else {
                values.extend(arg.leaves.iter().map(|&leaf| self.stored(leaf)));
            }
        }
        let ty = self.module.functions[function].result;
        let returned = self.builder().push(ir::Op::Call(function), ty, &values);
        match place {
            Some(place) => self.load(place, result),
            None => {
                let scalar = self.ty(result)?.kind.scalar();
                Ok(Leaves::from_iter(scalar.map(|ty| self.restored(ty, returned))))
            }
        }
    }
}
