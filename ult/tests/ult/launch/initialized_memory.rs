//! Local and private memory that a context wants zeroed.

use gantry_compiler::InitializedMemory;
use gantry_ult::fixture::{Arg, Grid, KernelFixture};

/// Each work-item reads memory that it has not written, and then leaves it dirty for the next.
const SOURCE: &str = "
    int look(int at) {
        int cells[100], maybe;
        if (at == 0) maybe = 1;
        int found = cells[at] + cells[at + 1] + maybe;
        for (int i = 0; i < 100; i++) cells[(i + at) % 100] = 7;
        return found + cells[at * at % 100];
    }
    kernel void private_cells(global int *out) { out[get_global_id(0)] = look(out[get_global_id(0)]); }

    kernel void local_cells(global int *out, local char *given) {
        local short own[45];
        int id = get_local_id(0), found = own[id] + own[44] + given[id] + given[50];
        barrier(CLK_LOCAL_MEM_FENCE);
        own[id] = own[44] = given[id] = given[50] = 9;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = found + own[19 - id] + given[19 - id];
    }";

fn initializing(kinds: InitializedMemory) -> KernelFixture {
    KernelFixture::of(KernelFixture::new(SOURCE).program().initializing(kinds))
}

#[test]
fn GivenInitializedPrivateMemoryWhenReadingBeforeWritingThenItIsZero() {
    for program in initializing(InitializedMemory { local: false, private: true }).on_each_engine()
    {
        let mut out = Vec::from_iter((0..300).map(|item| item % 99));
        let expected = Vec::from_iter(out.iter().map(|&at| 7 + i32::from(at == 0)));
        program.run("private_cells", 300, &mut [Arg::output(&mut out)]);
        assert_eq!(out, expected, "{}", program.engine());
    }
}

#[test]
fn GivenInitializedLocalMemoryWhenEachGroupDirtiesItThenTheNextFindsZeros() {
    for program in initializing(InitializedMemory { local: true, private: false }).on_each_engine()
    {
        let (mut out, grid) = ([0; 80], Grid::new([80]).local([20]));
        program.run("local_cells", grid, &mut [Arg::output(&mut out), Arg::Local(51)]);
        assert_eq!(out, [18; 80], "{}", program.engine());
    }
}
