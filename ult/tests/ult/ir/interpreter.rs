//! The interpreter's settings, and the faults that it names.

use gantry_ir::interpret::Settings;
use gantry_ult::fixture::{Arg, Grid, KernelFixture};

const STRICT: Settings = Settings { strict: true, backwards: false, junk: 0xcd, fuel: 10_000 };

/// Runs `body` in two groups of four, on eight zeros.
fn interpret(settings: Settings, body: &str) -> Result<[i32; 8], String> {
    let source = format!(
        "kernel void k(global int *data) {{
             local int tile[4];
             int id = get_global_id(0), lid = get_local_id(0);
             {body}
         }}"
    );
    let mut data = [0; 8];
    let program = KernelFixture::new(&source).interpreted(settings);
    program.try_run("k", Grid::new([8]).local([4]), &mut [Arg::output(&mut data)])?;
    Ok(data)
}

#[test]
fn GivenItemThatReturnsEarlyWhenTheOthersPassABarrierThenTheySeeItsWrite() {
    let body = "tile[lid] = id;
                if (lid == 3) return;
                barrier(CLK_LOCAL_MEM_FENCE);
                data[id] = tile[lid + 1];";

    assert_eq!(interpret(STRICT, body), Ok([1, 2, 3, 0, 5, 6, 7, 0]));
}

#[test]
fn GivenBackwardsOrderWhenTakingTicketsThenTheLastItemGetsTheFirst() {
    let body = "int ticket = atomic_inc(data); if (id > 0) data[id] = ticket;";

    assert_eq!(
        interpret(Settings { backwards: true, ..STRICT }, body),
        Ok([8, 6, 5, 4, 3, 2, 1, 0])
    );
}

#[test]
fn GivenUnwrittenLocalMemoryWhenReadingThenItHoldsTheChosenJunk() {
    let settings = Settings { junk: 0x11, ..STRICT };

    assert_eq!(interpret(settings, "data[id] = tile[lid]; tile[lid] = 5;"), Ok([0x1111_1111; 8]));
}

#[test]
fn GivenItemsThatStoreOneValueToOnePlaceWhenCheckingForRacesThenThereIsNone() {
    assert_eq!(interpret(STRICT, "data[0] = 3;"), Ok([3, 0, 0, 0, 0, 0, 0, 0]));
}

#[test]
fn GivenUndefinedKernelsWhenInterpretingStrictlyThenEachFaultIsNamed() {
    let cases = [
        (
            "data[id + 1] = 1;",
            "at byte 32 of global object 0 is out of bounds, in work-item [7, 0, 0]",
        ),
        ("tile[lid - 1] = 1;", "at byte -4 of local object 0 is out of bounds"),
        ("int own[2] = {1, id}; data[id] = own[lid];", "of private object 0 is out of bounds"),
        ("*(global int *)((global char *)data + 1) = 1;", "is misaligned"),
        ("data[id] = INT_MAX - 2 + id;", "wraps, in work-item [3, 0, 0]"),
        ("data[0] += 1;", "two work-items race for byte 0 of global object 0"),
        ("tile[lid] = id; data[id] = tile[lid ^ 1];", "race for byte 4 of local object 0"),
        ("data[id] = 1; barrier(CLK_GLOBAL_MEM_FENCE); data[id] = data[id & 3];", "race for"),
        (
            "if (lid) barrier(CLK_LOCAL_MEM_FENCE); else barrier(CLK_LOCAL_MEM_FENCE);",
            "another barrier",
        ),
        ("while (data[id] == 0) {}", "the fuel ran out"),
    ];
    for (body, fault) in cases {
        let error = interpret(STRICT, body).unwrap_err();

        assert!(error.contains(fault), "`{body}` gave: {error}");
    }
}
