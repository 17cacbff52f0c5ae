//! `gantry demo`: draws the Mandelbrot set with a kernel, and checks it against plain Rust.
//!
//! The driver is opened directly, so this works on a machine that has no OpenCL loader.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gantry_client::{Argument, Session, sys};

const WIDTH: usize = 1536;
const HEIGHT: usize = 1152;
const CORNER: [f32; 2] = [-2.125, -1.125];
const STEP: f32 = 3.0 / WIDTH as f32;
const RUNS: usize = 5;

/// The escape time of each point, and how long things took.
pub struct Drawing {
    counts: Vec<u8>,
    build_time: Duration,
    run_times: [Duration; RUNS],
    host_time: Duration,
}

/// Fails unless every point is right.
pub fn draw(session: &Session) -> Result<Drawing> {
    let queue = session.queue(0)?;
    let buffer = session.buffer(WIDTH * HEIGHT)?;

    let (program, build_time) = timed(|| session.build(include_str!("demo.cl"), ""));
    let kernel = program?.kernel("escape_time")?;
    kernel.set_arguments([
        Argument::Memory(&buffer),
        Argument::Value(CORNER.map(f32::to_ne_bytes).as_flattened()),
        Argument::Value(&STEP.to_ne_bytes()),
    ])?;
    let mut run_times = [Duration::ZERO; RUNS];
    for time in &mut run_times {
        let outcome;
        (outcome, *time) =
            timed(|| queue.launch(&kernel, &[WIDTH, HEIGHT], &[]).and(queue.finish()));
        outcome?;
    }
    let mut counts = vec![0; WIDTH * HEIGHT];
    queue.read(&buffer, &mut counts)?;

    let (wrong, host_time) = timed(|| {
        (0..counts.len()).filter(|&i| counts[i] != escape_time(i % WIDTH, i / WIDTH)).count()
    });
    ensure!(wrong == 0, "{wrong} of {} points differ from the host's", counts.len());
    Ok(Drawing { counts, build_time, run_times, host_time })
}

pub fn run(library: &Path) -> Result<()> {
    let session = Session::open(library)?;
    let Drawing { counts, build_time, run_times, host_time } = draw(&session)?;
    let best_time = run_times.iter().min().unwrap_or(&Duration::ZERO);
    let mut out = io::stdout();
    writeln!(out, "{}", picture(&counts))?;
    writeln!(out, "Platform  {}", session.platform_text(sys::CL_PLATFORM_VERSION)?)?;
    writeln!(out, "Device    {}", session.device_text(sys::CL_DEVICE_NAME)?)?;
    writeln!(out, "Result    all {} points equal the host's", counts.len())?;
    writeln!(out, "Build     {build_time:.1?}")?;
    writeln!(
        out,
        "Kernel    {best_time:.1?} (best of {RUNS}; the first took {:.1?})",
        run_times[0]
    )?;
    writeln!(out, "Host      {host_time:.1?} (the same loop in Rust, on one core)")?;
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

fn escape_time(column: usize, row: usize) -> u8 {
    let (cx, cy) = (CORNER[0] + column as f32 * STEP, CORNER[1] + row as f32 * STEP);
    let (mut x, mut y, mut count) = (0.0, 0.0, 0);
    while count < u8::MAX && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
        count += 1;
    }
    count
}

/// One character for each cell of 24 by 64 points, denser where escape takes longer.
fn picture(counts: &[u8]) -> String {
    const SHADES: &[u8; 8] = b"  .:-+*#";
    let shade = |count: &u8| char::from(SHADES[count.max(&1).ilog2() as usize]);
    let line = |row: &[u8]| row.iter().step_by(24).map(shade).collect::<String>();
    let rows = counts.chunks(WIDTH).step_by(64).skip(1);
    rows.map(|row| line(row).trim_end().to_owned() + "\n").collect()
}
