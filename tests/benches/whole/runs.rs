//! What a whole run costs.

use std::process::{Child, Stdio};
use std::time::Instant;

use crate::builds::{Bench, Column, MPIRUN, ROUNDS};
use crate::table::{against_plain, heading, row};

fn cpu_seconds(child: Child) -> f64 {
    let (mut status, mut usage) = (0, std::mem::MaybeUninit::<libc::rusage>::zeroed());
    // SAFETY: the child is ours and has not been waited for, and all zeros are a valid `rusage`.
    let usage = unsafe {
        libc::wait4(child.id() as i32, &mut status, 0, usage.as_mut_ptr());
        usage.assume_init()
    };
    assert_eq!(status, 0, "the program failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

pub fn of_an_empty_program(bench: &Bench) {
    heading(bench, "Added to an empty program");
    if !bench.wants("empty program") {
        return;
    }
    bench.build("gcc", "tests/benches/programs/empty.c");
    let times = bench.in_rounds(20 * ROUNDS, |column| {
        let mut command = bench.command("", column, "");
        let began = Instant::now();
        assert!(command.status().expect("it runs").success());
        let milliseconds = began.elapsed().as_secs_f64() * 1e3;
        assert_ne!(bench.visits(column, |name| name == "main"), Some(0.0));
        milliseconds
    });
    row("ms", 2, against_plain(&times, |it, plain| it - plain));

    // A child's peak includes its parent's memory at the fork, so a small parent comes between.
    let peaks = bench.in_rounds(ROUNDS, |column| {
        let output =
            bench.command("time -f %M", column, "").output().expect("GNU time is installed");
        String::from_utf8_lossy(&output.stderr).trim().parse::<f64>().expect("it prints kilobytes")
            * 1024e-6
    });
    row("MB at the peak", 2, against_plain(&peaks, |it, plain| it - plain));
}

/// Both programs run at once on one core, so that noise slows both alike.
pub fn of_the_example(bench: &Bench) {
    heading(bench, "CPU time over the plain program's");
    if !bench.wants("heat example") {
        return;
    }
    bench.build("mpicc", "examples/heat/heat.c -fopenmp -lm");
    let start = |column| {
        let launcher = format!("taskset -c 0 env OMP_NUM_THREADS=1 {MPIRUN} -n 1");
        bench
            .command(&launcher, column, "300 20000")
            .stdout(Stdio::null())
            .spawn()
            .expect("it runs")
    };
    let ratios = |&column: &Column| {
        let ratio = |_| {
            let [plain, other] = [start(Column::Plain), start(column)].map(cpu_seconds);
            other / plain
        };
        (0..3).map(ratio).collect()
    };
    row("the heat example, one rank of one thread", 3, bench.columns[1..].iter().map(ratios));
}
