//! The ways to end a program that run no exit handler.

use tactus_core::{RealFunction, job, precede};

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
    // MPI aborts through these, and has said why. And an `exec` may fail and return.
    if job::can_finish() {
        crate::finish();
    }
    REAL[index as usize]
        .get()
        .map_or(libc::abort as *const () as usize, |real| real.as_ptr() as usize)
}
