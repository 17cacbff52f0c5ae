//! The kernel's clock.

use gantry_ult::fixture::{Arg, KernelFixture};

#[test]
fn GivenTwoLaunchesWhenReadingTheClockThenNoReadingIsBeforeAnEarlierOne() {
    let source = "kernel void read(global ulong2 *out) {
                      ulong first = clock_read_work_group();
                      out[get_global_id(0)] = (ulong2)(first, as_ulong(clock_read_hilo_device()));
                  }";
    let mut latest = 0;
    for program in KernelFixture::new(source).on_each_engine() {
        let mut readings = [[0u64; 2]; 37];
        program.run("read", 37, &mut [Arg::output(&mut readings)]);
        let is_in_order = |&[first, second]: &[u64; 2]| latest <= first && first <= second;
        assert!(readings.iter().all(is_in_order), "{readings:?} on {}", program.engine());
        latest = readings[36][1];
    }
    assert_ne!(latest, 0);
}
