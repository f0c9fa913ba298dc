//! Runs the child that drives a plugin, and says where it crashed, exited or hung.

use std::ffi::CStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::journal::{self, Board, Record, THREADS};

const STREAMS: [&str; 2] = ["stdout", "stderr"];
/// Keeps a plugin that prints without end from filling the disk.
const MOST_OUTPUT: u64 = 256 << 20;

/// What came of driving a plugin.
pub struct Findings {
    pub records: Vec<Record>,
    /// The beginning of what it wrote there, which is allowed.
    pub standard_error: String,
    /// The first lines there from Tactus, without their prefix.
    pub warnings: Vec<String>,
}

pub fn supervise(mut command: Command, folder: &Path, limit: Duration) -> Result<Findings> {
    let board = Board::open(folder)?;
    let [stdout, stderr] = STREAMS.map(|name| File::create(folder.join(name)));
    command.stdin(Stdio::null()).stdout(stdout?).stderr(stderr?);
    let mut child = command.spawn().context("cannot start the process that loads the plugin")?;
    let ending = wait(&mut child, board, folder, limit)?;

    let mut records = journal::records(folder);
    let printed = beginning(&folder.join("stdout"))?;
    if !printed.is_empty() {
        let call = records.iter().find_map(|record| match record {
            Record::Printed { call } => Some(format!(" in {call}")),
            _ => None,
        });
        let first_line = printed.lines().find(|line| !line.trim().is_empty()).unwrap_or(&printed);
        records.push(Record::Violation(format!(
            "it wrote {:?} to standard output{}; that belongs to the program, so use standard error",
            first_line.chars().take(60).collect::<String>(),
            call.unwrap_or_default()
        )));
    }
    match ending {
        Ok(status) if status.success() && records.contains(&Record::Done) => {}
        Ok(status) => records.push(Record::Violation(describe_death(status, board))),
        Err(why_stopped) => records.push(Record::Violation(why_stopped)),
    }
    let lines =
        BufReader::new(File::open(folder.join("stderr"))?).split(b'\n').map_while(Result::ok);
    let warning =
        |line: Vec<u8>| Some(String::from_utf8_lossy(line.strip_prefix(b"tactus: ")?).into());
    let warnings = lines.filter_map(warning).take(10).collect();
    Ok(Findings { records, standard_error: beginning(&folder.join("stderr"))?, warnings })
}

/// How the child ended by itself, or why it was stopped.
fn wait(
    child: &mut Child,
    board: &Board,
    folder: &Path,
    limit: Duration,
) -> Result<Result<ExitStatus, String>> {
    let mut seen = [(0, Instant::now()); THREADS];
    let why_stopped = loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Ok(status));
        }
        for (slot, seen) in board.threads.iter().zip(&mut seen) {
            if slot.changes() != seen.0 {
                *seen = (slot.changes(), Instant::now());
            }
        }
        let is_still = |thread: &usize| seen[*thread].1.elapsed() > limit;
        let is_in_call = |thread: &usize| !board.threads[*thread].call().is_empty();
        let stuck = (0..THREADS).filter(is_still).find(is_in_call);
        let all_idle = (0..THREADS).all(|thread| is_still(&thread));
        if stuck.is_some() || all_idle {
            break format!(
                "it hung {} for {limit:?}; if it is only slow, raise --time-limit",
                place(board, stuck)
            );
        }
        let size = |name| folder.join(name).metadata().map_or(0, |file| file.len());
        if STREAMS.into_iter().map(size).sum::<u64>() > MOST_OUTPUT {
            break format!("it printed over {} MiB {}", MOST_OUTPUT >> 20, place(board, None));
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    child.kill()?;
    child.wait()?;
    Ok(Err(why_stopped))
}

fn describe_death(status: ExitStatus, board: &Board) -> String {
    let place = place(board, board.culprit.load(SeqCst).checked_sub(1));
    match status.signal() {
        Some(signal) => {
            // SAFETY: glibc has a text for any number, which is copied before the next call.
            let name = unsafe { CStr::from_ptr(libc::strsignal(signal)) }.to_string_lossy();
            format!("it crashed {place}: {name}")
        }
        None => format!(
            "it exited with status {} {place}, which would end the measured program",
            status.code().unwrap_or_default()
        ),
    }
}

/// The call that a thread is in, or those of all threads if it is not known which one it was.
fn place(board: &Board, thread: Option<usize>) -> String {
    let suspects = match thread {
        Some(THREADS..) => return "on a thread of its own".into(),
        Some(thread) => thread..thread + 1,
        None => 0..THREADS,
    };
    let mut places: Vec<_> = suspects
        .map(|thread| (thread, board.threads[thread].call()))
        .filter(|(_, call)| !call.is_empty())
        .map(|(thread, call)| match thread {
            0 => format!("in {call}"),
            _ => format!("in {call} on a worker thread"),
        })
        .collect();
    places.dedup();
    if places.is_empty() { "between calls".into() } else { places.join(" or ") }
}

fn beginning(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(4096).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
