//! The ways to end a program that run no exit handler, or none in time.

use tactus_core::{RealFunction, job, measurement, precede};

macro_rules! finish_before {
    ($($name:ident = $c_name:literal),* $(,)?) => {
        #[expect(non_camel_case_types)]
        enum Index { $($name),* }

        static REAL: [RealFunction; [$(Index::$name),*].len()] = [$(RealFunction::new($c_name)),*];

        $(precede!(before_exit, Index::$name as u32 => $name);)*
    };
}

finish_before! {
    _exit = c"_exit",
    _Exit = c"_Exit",
    quick_exit = c"quick_exit",
    pthread_exit = c"pthread_exit",
    execl = c"execl",
    execle = c"execle",
    execlp = c"execlp",
    execv = c"execv",
    execve = c"execve",
    execvp = c"execvp",
    execvpe = c"execvpe",
    fexecve = c"fexecve",
}

/// Finds the real functions now, because the child of a `fork` may not use the loader.
pub(crate) fn start() {
    for real in &REAL {
        real.get();
    }
}

extern "C" fn before_exit(index: u32) -> usize {
    // MPI aborts through these, and has said why.
    if job::can_finish() && measurement::is_measured_process() {
        let has_put_off_mpi = job::has_joined();
        if index == Index::pthread_exit as u32 {
            // SAFETY: both only read the caller's ids.
            let is_main = unsafe { libc::syscall(libc::SYS_gettid) == libc::getpid().into() };
            // MPI's own threads would keep the process from ever reaching its exit handlers.
            if has_put_off_mpi && is_main {
                crate::finish_with_other_ranks();
            }
        } else if index >= Index::execl as u32 && !has_put_off_mpi {
            // An `exec` may fail, and the program go on.
            crate::on_large_stack(measurement::write_so_far);
        } else {
            crate::finish();
        }
    }
    REAL[index as usize]
        .get()
        .map_or(libc::abort as *const () as usize, |real| real.as_ptr() as usize)
}
