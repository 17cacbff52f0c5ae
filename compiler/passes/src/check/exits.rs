//! Turns the checks in packet code into branches to one block, which reports and returns.

use std::mem::offset_of;

use gantry_ir::cfg::Cfg;
use gantry_ir::{Args, Block, Builder, Edge, Function, Op, Type, Value};

use super::{Extension, Failure, Services};
use crate::Facts;
use crate::launch::Scratch;

/// `func` is the function that a launch calls, in which the operands of checks are scalars.
pub fn lower_checks(func: &mut Function, facts: &Facts) {
    let cfg = Cfg::new(func);
    let exit = report_block(func, Extension::after(facts.args));
    for &block in cfg.order() {
        let (insts, term) = (std::mem::take(&mut func[block].insts), func[block].term.clone());
        let mut b = Builder::new(func, block);
        for value in insts {
            let Op::Check(site) = b.func[value].op else {
                b.func[b.block].insts.push(value);
                continue;
            };
            let args = b.func[value].args.clone();
            let [next, failed] = [(); 2].map(|()| b.func.add_block());
            (b.func[next].cold, b.func[failed].cold) = (b.func[block].cold, true);
            b.branch(args[0], next, failed);
            b.block = failed;
            let mut passed = Args::from_slice(&[b.int(Type::I64, site.into())]);
            passed.extend(args[1..].iter().map(|&detail| b.resize(Type::I64, true, detail)));
            b.jump(Edge::new(exit, &passed));
            b.block = next;
        }
        b.func[b.block].term = term;
    }
}

/// A block that takes a site's number and the fields of a [`Failure`].
fn report_block(func: &mut Function, extension: Extension) -> Block {
    let block = func.add_block();
    func[block].cold = true;
    let site = func.add_param(block, Type::I64);
    let mut b = Builder::new(func, block);
    let scratch = Scratch::base(&mut b);
    for offset in (0..size_of::<Failure>()).step_by(8) {
        let field = b.func.add_param(block, Type::I64);
        b.store(Scratch::lane_buffer(0, offset), scratch, field);
    }
    let start = b.int(Type::I64, Scratch::lane_buffer(0, 0).offset.into());
    let failure = b.ptr_add(scratch, start);
    let [report, state]: [Value; 2] = [offset_of!(Services, report), offset_of!(Services, state)]
        .map(|field| extension.service(&mut b, field));
    b.push(Op::CallHost, Type::I64, &[report, state, site, failure]);
    block
}
