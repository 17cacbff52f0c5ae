//! The limits of inlining.

use gantry_ir::{Builder, FuncId, Function, Module, Op, Type};
use gantry_passes::scalar::{FlattenCache, LimitError, flatten};

/// A function that fences, and then calls each of `callees`.
fn add_caller(module: &mut Module, callees: &[FuncId]) -> FuncId {
    let mut func = Function::new(format!("f{}", module.functions.len()), &[], Type::VOID);
    let mut b = Builder::new(&mut func, Function::ENTRY);
    b.push(Op::Fence, Type::VOID, &[]);
    for &callee in callees {
        b.push(Op::Call(callee), Type::VOID, &[]);
    }
    module.functions.push(func)
}

/// Flattens the top of `depth` functions, each of which calls the one below it `calls` times.
fn flatten_tower(depth: usize, calls: usize) -> Result<Function, LimitError> {
    let mut module = Module::default();
    let leaf = add_caller(&mut module, &[]);
    let top = (1..depth).fold(leaf, |below, _| add_caller(&mut module, &vec![below; calls]));
    flatten(&module, top, &FlattenCache::new(&module))
}

#[test]
fn GivenVeryLongChainOfCallsWhenFlatteningThenEachBodyIsCopiedOnce() {
    let func = flatten_tower(20_000, 1).unwrap();

    assert_eq!(func.insts.values().filter(|inst| inst.op == Op::Fence).count(), 20_000);
}

#[test]
fn GivenCallsThatDoubleAtEachLevelWhenFlatteningThenTheKernelIsRefused() {
    assert!(matches!(flatten_tower(80, 2), Err(LimitError::TooLarge(_))));
}

#[test]
fn GivenFunctionThatCallsItselfWhenFlatteningThenTheErrorNamesIt() {
    let mut module = Module::default();
    let itself = module.functions.next_key();
    add_caller(&mut module, &[itself]);
    let entry = add_caller(&mut module, &[itself]);

    let error = flatten(&module, entry, &FlattenCache::new(&module)).unwrap_err();

    assert_eq!(error, LimitError::Recursion("f0".into()));
}
