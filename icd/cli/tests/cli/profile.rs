//! `gantry run --profile`, its trace, and the names that `perf` sees.

use std::fs;
use std::process::Stdio;

use gantry_client::{Argument, Session};
use serde_json::{Value, json};

use crate::{Home, assert_outcome};

fn launch_two_kernels(session: &Session) {
    let source = "kernel void often(global int *x) { x[get_global_id(0)] = 1; }
                  kernel void once(global int *x) { *x = 2; }";
    let (program, queue) = (session.build(source, "").unwrap(), session.queue(0).unwrap());
    let buffer = session.buffer(256).unwrap();
    for (name, launches) in [("often", 3), ("once", 1)] {
        let kernel = program.kernel(name).unwrap();
        kernel.set_argument(0, Argument::Memory(&buffer)).unwrap();
        (0..launches).for_each(|_| queue.launch(&kernel, &[16, 1], &[8, 1]).unwrap());
    }
    queue.finish().unwrap();
}

#[test]
fn GivenProgramWithTwoKernelsWhenProfiledThenTheTableCountsTheirLaunches() {
    let output = Home::with_driver().run_application(&["--profile"], launch_two_kernels);
    let table = String::from_utf8(output.stderr).unwrap();
    let row = |name| table.lines().find(|line| line.starts_with(name)).unwrap().split_whitespace();
    assert!(row("Kernel").eq(["Kernel", "Launches", "Build", "Run", "Mean", "Lowering"]));
    assert_eq!([row("often").nth(1), row("once").nth(1)], [Some("3"), Some("1")]);
    assert!(row("once").skip(5).eq(["cranelift", "(quick)"]), "{table}");
    assert!(table.contains("Programs built: 1, in "), "{table}");
}

#[test]
fn GivenTraceFileWhenProfiledThenItHasACompleteEventForEachBuildAndLaunch() {
    let home = Home::with_driver();
    home.run_application(&["--trace", "trace.json"], launch_two_kernels);
    let events: Vec<Value> = serde_json::from_str(&home.read("trace.json")).unwrap();
    let named =
        |name: &str| events.iter().filter(|event| event["name"] == name).collect::<Vec<_>>();
    assert_eq!(named("build program")[0]["args"]["kernels"], json!(["often", "once"]));
    assert_eq!([named("often").len(), named("generate once").len()], [3, 1]);
    let launch = named("once")[0];
    assert_eq!([&launch["ph"], &launch["args"]["local"]], [&json!("X"), &json!([8, 1])]);
    assert!(launch["ts"].is_f64() && launch["dur"].is_f64() && launch["tid"].is_u64());
}

#[test]
fn GivenNameWithQuotesAndControlCharactersWhenProfiledThenItStaysText() {
    let (home, name) = (Home::new(), "a\"}\n\u{1b}[2J");
    let launch = json!({ "launch": { "kernel": name, "lowering": "avx2", "global": [1] } });
    let record =
        json!({ "process": 1, "thread": 1, "start_nanos": 0, "nanos": 5, "activity": launch });
    home.write("records", format!("{record}\n{{\"process\": 1, \"thr"));
    let script = r#"cat records > "$GANTRY_PROFILE""#;
    let output = home.gantry(&["run", "--trace", "trace.json", "sh", "-c", script]);
    assert!(String::from_utf8(output.stderr).unwrap().contains("\na\"}\\n\\u{1b}[2J  "));
    assert_eq!(serde_json::from_str::<Value>(&home.read("trace.json")).unwrap()[0]["name"], name);
}

#[test]
fn GivenTraceThatCannotBeWrittenWhenRunningThenTheProgramDoesNotStart() {
    let home = Home::new();
    let output = home.gantry(&["run", "--trace", "absent/trace.json", "touch", "ran"]);
    assert_outcome(&output, 1, "cannot write \"absent/trace.json\"");
    assert!(!home.path("ran").exists());
}

#[test]
fn GivenTheVariableThatPerfSetsWhenAKernelRunsThenTheMapNamesItAndOtherwiseThereIsNone() {
    let home = Home::with_driver();
    let map_of = |variable: &str| {
        let mut command = home.gantry_command(&["demo"]);
        command.env_remove("PERF_BUILDID_DIR").env(variable, "1").stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        let path = format!("/tmp/perf-{}.map", child.id());
        child.wait().unwrap();
        fs::read_to_string(&path).inspect(|_| fs::remove_file(&path).unwrap()).ok()
    };
    assert!(map_of("PERF_BUILDID_DIR").unwrap().ends_with(" gantry::escape_time\n"));
    assert_eq!(map_of("UNRELATED"), None);
}
