//! Atomic functions, old and new.

use gantry_ult::fixture::{Arg, Grid, KernelFixture};

const ITEMS: usize = 100;

/// Runs `body` in two groups, with `i` the global id, and checks what it leaves in `data`.
#[track_caller]
fn check<T: bytemuck::Pod + PartialEq + std::fmt::Debug>(
    ty: &str,
    body: &str,
    start: &[T],
    end: &[T],
) {
    let source =
        format!("kernel void test(global {ty} *data) {{ int i = get_global_id(0); {body} }}");
    for program in KernelFixture::with_options(&source, "-cl-std=CL3.0").on_each_engine() {
        let mut data = start.to_vec();
        program.run("test", Grid::new([ITEMS]).local([ITEMS / 2]), &mut [Arg::output(&mut data)]);
        assert_eq!(data, end, "{}", program.engine());
    }
}

#[test]
fn GivenEveryItemUpdatesOneWordWhenUsingLegacyAtomicsThenNoUpdateIsLost() {
    let body = "atomic_add(data, i); atomic_sub(data + 1, i); atomic_inc(data + 2);
                atomic_dec(data + 3); atomic_or(data + 4, 1 << i % 9);
                atomic_and(data + 5, ~(1 << i % 3)); atomic_xor(data + 6, i + 1);";
    check("int", body, &[0, 0, 0, 0, 0, 255, 0], &[4950, -4950, 100, -100, 511, 248, 100]);
}

#[test]
fn GivenNegativeValuesWhenTakingAtomicExtremesThenThePointerTypeGivesTheOrder() {
    let body = "atom_min(data, i - 50L); atom_max(data + 1, i - 50L);
                atom_min((global ulong *)data + 2, i - 50L); atom_max((global ulong *)data + 3, i - 50L);";
    check::<i64>("long", body, &[7; 4], &[-50, 49, 0, -1]);
}

#[test]
fn GivenALocalCounterWhenEachItemIncrementsItThenEachGetsItsOwnTicket() {
    let body = "local uint counter;
                counter = 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                data[50 * get_group_id(0) + atomic_inc(&counter)] += 1;";
    check::<u32>("uint", body, &[0; ITEMS], &[1; ITEMS]);
}

#[test]
fn GivenContendedCompareExchangeWhenRetryingThenEveryItemSucceedsOnce() {
    let legacy = "int seen = *data, old; while ((old = atomic_cmpxchg(data, seen, seen + 2)) != seen) seen = old;";
    check("int", legacy, &[1], &[201]);
    let c11 = "double seen = atomic_load_explicit(data, memory_order_relaxed);
               while (!atomic_compare_exchange_weak(data, &seen, seen + 0.5)) {}";
    check("atomic_double", c11, &[1.0], &[51.0]);
}

#[test]
fn GivenAClearFlagWhenEveryItemSetsItThenOneFindsItClear() {
    let body = "if (!atomic_flag_test_and_set((global atomic_flag *)data))
                    atomic_fetch_add_explicit(data + 1, 1, memory_order_relaxed, memory_scope_device);";
    check("atomic_int", body, &[0, 0], &[1, 1]);
}

#[test]
fn GivenFloatsWhenAddingAndExchangingAtomicallyThenTheirValuesAreUsed() {
    let body = "atomic_fetch_add(data, 0.25f); atomic_fetch_sub(data + 1, i);
                atomic_fetch_add(data + 3, atomic_exchange(data + 2, 1.5f));";
    check::<f32>("atomic_float", body, &[0.0, 0.0, 10.0, 0.0], &[25.0, -4950.0, 1.5, 158.5]);
}

#[test]
fn GivenNansWhenTakingAtomicExtremesOfFloatsThenNumbersWin() {
    let body =
        "float x = i % 3 ? i - 50 : NAN; atomic_fetch_min(data, x); atomic_fetch_max(data + 1, x);";
    check::<f32>("atomic_float", body, &[f32::NAN, 0.0], &[-49.0, 48.0]);
}
