//! The functions of a whole work-group, and the queries of its shape.

use gantry_ult::fixture::{Arg, Grid, KernelFixture};

/// Shapes of a group: one item, less than a row of a reduction, ragged rows, and the largest.
const GROUPS: [[usize; 3]; 4] = [[1, 1, 1], [5, 1, 1], [7, 3, 2], [4096, 1, 1]];

/// Checks an expression in `x`, a `long`, given the group's values and the item's index.
#[track_caller]
fn check(expression: &str, expected: impl Fn(&[i64], usize) -> i64) {
    let source = format!(
        "kernel void test(global long *data) {{
             global long *own = data + get_global_linear_id();
             long x = *own;
             *own = {expression};
         }}"
    );
    let mut random = fastrand::Rng::with_seed(1);
    for program in KernelFixture::with_options(&source, "-cl-std=CL3.0").on_each_engine() {
        for group @ [x, y, z] in GROUPS {
            let input: Vec<i64> = (0..2 * x * y * z).map(|_| random.i64(-999..999)).collect();
            let mut data = input.clone();
            program.run(
                "test",
                Grid::new([x, y, 2 * z]).local(group),
                &mut [Arg::output(&mut data)],
            );
            for (values, results) in input.chunks(x * y * z).zip(data.chunks(x * y * z)) {
                // Each expected value takes time in proportion to the group.
                for i in (0..values.len()).rev().step_by(values.len() / 50 + 1) {
                    assert_eq!(
                        results[i],
                        expected(values, i),
                        "item {i} of {group:?}, {}",
                        program.engine()
                    );
                }
            }
        }
    }
}

fn least(values: &[i64]) -> i64 {
    values.iter().copied().fold(i64::MAX, i64::min)
}

#[test]
fn GivenGroupsOfAnyShapeWhenReducingThenEveryItemGetsTheTotal() {
    check("work_group_reduce_add(x)", |values, _| values.iter().sum());
    check("work_group_reduce_min((float)x)", |values, _| least(values));
}

#[test]
fn GivenGroupsOfAnyShapeWhenScanningThenItemsAreInLinearOrder() {
    check("work_group_scan_inclusive_add((int)x)", |values, i| values[..=i].iter().sum());
    check("work_group_scan_exclusive_min(x)", |values, i| least(&values[..i]));
}

#[test]
fn GivenCollectivesBackToBackWhenTheyShareScratchThenNoneDisturbsAnother() {
    check(
        "work_group_reduce_add(work_group_scan_exclusive_add(work_group_reduce_min(x)))",
        |values, _| least(values) * (0..values.len() as i64).sum::<i64>(),
    );
}

#[test]
fn GivenTheLastItemWhenBroadcastingThenAllGetItsValue() {
    let last = "get_local_size(0) - 1, get_local_size(1) - 1, get_local_size(2) - 1";
    check(&format!("work_group_broadcast(x, {last})"), |values, _| values[values.len() - 1]);
}

#[test]
fn GivenPredicatesOtherThanOneWhenVotingThenAnyNonZeroValueIsTrue() {
    check("work_group_all(x & ~1) + 2 * work_group_any(min(x + 900, 0L))", |values, _| {
        i64::from(values.iter().all(|x| x & !1 != 0)) + 2 * i64::from(least(values) < -900)
    });
}

#[test]
fn GivenDimensionPastTheLastWhenQueryingThenIdsAreZeroAndSizesAreOne() {
    let program = KernelFixture::new(
        "kernel void test(global ulong4 *out, uint d) {
             *out = (ulong4)(get_global_id(d), get_global_offset(d), get_global_size(d), get_num_groups(d));
         }",
    );
    for (dimension, expected) in [(1u32, [8, 8, 1, 1]), (2, [0, 0, 1, 1]), (77, [0, 0, 1, 1])] {
        let mut out = [9u64; 4];
        let grid = Grid::new([1, 1]).offset([5, 8]);
        program.run("test", grid, &mut [Arg::output(&mut out), Arg::value(dimension)]);
        assert_eq!(out, expected);
    }
}
