//! Loops, calls and frames.

use gantry_backend::Effort;
use gantry_ir::{Binary, Builder, Cast, Compare, Edge, Function, Op, Type, Value};

use super::program::{MEM, STORABLE, compile, targets, widths};

/// Stands in for a host routine. Float arithmetic overwrites the caller's vector registers.
extern "C" fn weigh(a: u64, b: u64, c: u64) -> u64 {
    (std::hint::black_box(a as f64) * 100.0 + b as f64 * 10.0 + c as f64) as u64
}

/// A function that loads `count` values, passes each to its neighbour's place as many times as
/// its second parameter says, and stores them. The loop calls the host, and the last value that
/// the host gave goes where the third parameter points.
fn rotation(ty: Type, count: usize) -> Function {
    let mut func = Function::new("rotate", &[Type::PTR, Type::I64, Type::PTR], Type::VOID);
    let &[data, turns, answer] = func.params() else { unreachable!() };
    let (body, exit) = (func.add_block(), func.add_block());
    let left = func.add_param(body, Type::I64);
    let mut values: Vec<Value> = (0..count).map(|_| func.add_param(body, ty)).collect();
    let place = |index: usize| MEM.at((index as u32 * ty.bytes() * u32::from(ty.lanes)) as i32);

    let mut b = Builder::new(&mut func, Function::ENTRY);
    let loaded: Vec<_> = (0..count).map(|index| b.load(ty, place(index), data)).collect();
    b.jump(Edge::new(body, &[&[turns], &loaded[..]].concat()));

    b.block = body;
    let (routine, seven) = (b.int(Type::PTR, weigh as *const () as i64), b.int(Type::I64, 7));
    let weight = b.push(Op::CallHost, Type::I64, &[routine, turns, seven, left]);
    let left = b.binary_imm(Binary::Add, left, -1);
    let again = b.compare_imm(Compare::Ne, left, 0);
    values.rotate_left(1);
    b.branch(again, Edge::new(body, &[&[left], &values[..]].concat()), exit);

    b.block = exit;
    b.store(MEM, answer, weight);
    for (index, &value) in values.iter().enumerate() {
        b.store(place(index), data, value);
    }
    func
}

#[test]
fn GivenMoreValuesThanRegistersWhenALoopCallsTheHostThenAllSurvive() {
    for (target, lanes) in widths() {
        for ty in STORABLE.map(|ty| ty.with_lanes(lanes)) {
            for (count, effort) in [(3, Effort::Full), (70, Effort::Full), (300, Effort::Quick)] {
                let code = compile(&rotation(ty, count), target, effort);
                let size = (ty.bytes() * u32::from(lanes)) as usize;
                let mut data = vec![0u8; count * size];
                fastrand::Rng::with_seed(2).fill(&mut data);
                let (mut wanted, mut answer) = (data.clone(), 0u64);
                wanted.rotate_left(2 * size);

                // SAFETY: the function touches `count` values and the answer.
                unsafe { code.entry()(data.as_mut_ptr() as u64, 2, &raw mut answer as u64, 0) };

                assert_eq!((data, answer), (wanted, 271), "{target}: {count} of {ty:?}");
            }
        }
    }
}

#[test]
fn GivenAFrameOfManyPagesWhenRunningOnAStackOfTheReportedSizeThenItFits() {
    const COUNT: usize = 2000;
    for target in targets() {
        let code =
            compile(&rotation(Type::I32.with_lanes(target.lanes()), COUNT), target, Effort::Quick);
        let lanes = usize::from(target.lanes());
        assert!(code.frame_bytes() >= COUNT * 4 * lanes, "{target}: {}", code.frame_bytes());
        let (mut data, mut answer): (Vec<u32>, _) = ((0..).take(COUNT * lanes).collect(), 0u64);

        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(code.frame_bytes() + (32 << 10));
            // SAFETY: the function touches `COUNT` packets and the answer.
            let run =
                || unsafe { code.entry()(data.as_mut_ptr() as u64, 1, &raw mut answer as u64, 0) };
            thread.spawn_scoped(scope, run).unwrap();
        });

        assert_eq!((data[0], answer), (lanes as u32, 171), "{target}");
    }
}

#[test]
fn GivenLanesThatLeaveALoopAtDifferentTimesWhenCountingStepsThenEachKeepsItsOwnCount() {
    for (target, lanes) in widths() {
        let (long, int) = (Type::I64.with_lanes(lanes), Type::I32.with_lanes(lanes));
        let mut func = Function::new("halve", &[Type::PTR], Type::VOID);
        let data = func.params()[0];
        let (body, exit) = (func.add_block(), func.add_block());
        let [x, steps, live] = [long, int, int.mask()].map(|ty| func.add_param(body, ty));
        let mut b = Builder::new(&mut func, Function::ENTRY);
        let start = [b.load(long, MEM, data), b.int(int, 0), b.int(int.mask(), 1)];
        b.jump(Edge::new(body, &start));
        b.block = body;
        let (halved, counted) =
            (b.binary_imm(Binary::ShrU, x, 1), b.binary_imm(Binary::Add, steps, 3));
        let steps = b.select(live, counted, steps);
        let more = b.compare_imm(Compare::Ne, halved, 0);
        let live = b.binary(Binary::And, live, more);
        let again = b.push(Op::AnyLane, Type::BOOL, &[live]);
        b.branch(again, Edge::new(body, &[halved, steps, live]), exit);
        b.block = exit;
        let steps = b.cast(Cast::Zext, long, steps);
        b.store(MEM, data, steps);
        let mut data: Vec<u64> = (0..lanes).map(|lane| 5 << (lane * 7 % 40)).collect();
        let wanted: Vec<u64> = data.iter().map(|x| u64::from(x.ilog2() + 1) * 3).collect();

        // SAFETY: the function touches one packet.
        unsafe { compile(&func, target, Effort::Full).entry()(data.as_mut_ptr() as u64, 0, 0, 0) };

        assert_eq!(data, wanted, "{target}");
    }
}
