//! Several host threads on the same objects.

use std::thread;

use gantry_ult::fixture::ApiFixture;

use crate::api::support::*;

const THREADS: usize = 4;

fn on_each_thread(api: &ApiFixture, work: impl Fn(&ApiFixture) + Sync) {
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| work(api));
        }
    });
}

#[test]
fn GivenOneInOrderQueueWhenThreadsLaunchAndWaitAtOnceThenNoLaunchIsLostOrOverlapped() {
    const LAUNCHES: usize = 500;
    Scene::explore(|s| {
        let program = s.program("kernel void k(global uint *count) { ++*count; }", "");
        let count = s.buffer_of(&[0u32]);
        on_each_thread(s, |api| {
            let kernel = api.kernel(&program, "k");
            api.set_arg(&kernel, 0, count.raw());
            for launch in 0..LAUNCHES {
                let event = api.launch(&kernel, 1);
                match launch % 7 {
                    0 => api.finish(),
                    3 => wait(event.raw()).expect_success(),
                    _ => {}
                }
            }
        });
        assert_eq!(s.read::<u32>(&count), [(THREADS * LAUNCHES) as u32]);
    });
}

#[test]
fn GivenOneContextWhenThreadsBuildAndRunAtOnceThenEachGetsItsOwnResult() {
    Scene::explore(|s| {
        on_each_thread(s, |api| {
            for amount in 0..5 {
                let (buffer, kernel) =
                    (api.buffer_of(&counting(SIZE)), api.kernel(&api.program(ADD, ""), "add"));
                api.set_arg(&kernel, 0, buffer.raw());
                api.set_arg(&kernel, 1, i32::from(amount));
                api.launch(&kernel, SIZE);
                assert_eq!(api.read::<u8>(&buffer), added(amount));
            }
        });
    });
}

#[test]
fn GivenOneObjectWhenThreadsRetainAndReleaseItThenItsCountIsUnchanged() {
    Scene::explore(|s| {
        let buffer = s.buffer_of(&[0u8]);
        on_each_thread(s, |_| {
            for _ in 0..10_000 {
                // SAFETY: the buffer is alive.
                Status(unsafe { cl::clRetainMemObject(buffer.raw()) }).expect_success();
                Object::Buffer.release(buffer.raw()).expect_success();
            }
        });
        assert_eq!(Object::Buffer.references(buffer.raw()), 1);
    });
}
