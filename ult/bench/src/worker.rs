//! A child process for each driver, so that drivers share no state and a crash costs one cell.
//!
//! Requests and replies are lines of JSON on a socket, which is the child's standard input.
//! The child must not link libstdc++: Intel's runtime needs the newer one that it ships with.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use gantry_client::{SYSTEM_LOADER, Session, show_only, sys};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, to_value};

use crate::costs::{self, Cost};
use crate::drivers::Driver;
use crate::kernels::execute::Prepared;
use crate::kernels::workload::Case;

/// How long a driver may take over one request.
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Gives the device's name and the driver's version.
    Describe,
    /// Builds a case and gives the results of its first run.
    Prepare(Case),
    /// Gives the prepared case's best time in seconds, over runs that last this long in all.
    Time(Duration),
    /// Gives the results of one more run, and releases the case.
    Finish,
    /// Gives one figure for a cost, over repeats that last this long in all.
    Cost(Cost, Duration),
}

/// The parent's end. The process starts on first use, and again after it has failed.
pub struct Worker {
    driver: Driver,
    process: Option<Process>,
}

impl Worker {
    pub fn new(driver: Driver) -> Self {
        Self { driver, process: None }
    }

    pub fn driver(&self) -> &Driver {
        &self.driver
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    /// The time since the process started.
    pub fn age(&self) -> Duration {
        self.process.as_ref().map_or(Duration::ZERO, |process| process.started.elapsed())
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, String> {
        self.try_ask(request).map_err(|error| format!("{error:#}"))
    }

    fn try_ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.driver)?,
        };
        let reply = process.exchange(request)?;
        self.process = Some(process);
        Ok(reply)
    }
}

struct Process {
    child: Child,
    started: Instant,
    socket: BufReader<UnixStream>,
}

impl Process {
    fn start(driver: &Driver) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(TIME_LIMIT))?;
        let mut command = Command::new(std::env::current_exe()?);
        show_only(&driver.library, &mut command)?
            .args(["worker", &driver.platform])
            .envs(driver.environment.iter().cloned())
            .stdin(OwnedFd::from(theirs))
            .stdout(io::stderr());
        let started = Instant::now();
        Ok(Self { child: command.spawn()?, started, socket: BufReader::new(ours) })
    }

    fn exchange<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T> {
        let mut line = String::new();
        let sent = send(self.socket.get_ref(), request);
        match sent.and_then(|()| self.socket.read_line(&mut line)) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                bail!("no answer in {TIME_LIMIT:?}")
            }
            Ok(0) | Err(_) => bail!("crashed ({})", self.child.wait()?),
            Ok(_) => serde_json::from_str::<Result<T, String>>(&line)?.map_err(|e| anyhow!(e)),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only if the child is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    socket.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

/// The child's end: answers requests until the parent hangs up.
pub fn serve(platform: &str) -> Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let session = open(platform);
    let mut prepared = None;
    for line in BufReader::new(&socket).lines() {
        let request = serde_json::from_str(&line?)?;
        let reply = match &session {
            Ok(session) => answer(session, &mut prepared, request).map_err(|e| format!("{e:#}")),
            Err(error) => Err(format!("{error:#}")),
        };
        send(&socket, &reply)?;
    }
    Ok(())
}

fn open(platform: &str) -> Result<Session> {
    let session = Session::open(SYSTEM_LOADER)?;
    let found = session.platform_text(sys::CL_PLATFORM_NAME)?;
    ensure!(found == platform, "the loader found `{found}`, not `{platform}`");
    Ok(session)
}

fn answer(session: &Session, prepared: &mut Option<Prepared>, request: Request) -> Result<Value> {
    const UNPREPARED: &str = "no case is prepared";
    Ok(match request {
        Request::Describe => {
            let device = session.device_text(sys::CL_DEVICE_NAME)?;
            format!("{} on {}", session.device_text(sys::CL_DRIVER_VERSION)?, device.trim()).into()
        }
        Request::Prepare(case) => {
            to_value(prepared.insert(Prepared::new(session, case)?).results()?)?
        }
        Request::Time(budget) => {
            prepared.as_ref().context(UNPREPARED)?.best_time(budget)?.as_secs_f64().into()
        }
        Request::Cost(cost, budget) => costs::execute(session, cost, budget)?.into(),
        Request::Finish => to_value(prepared.take().context(UNPREPARED)?.results()?)?,
    })
}
