//! `libtactus.so`: the library inside the measured program. It only puts the parts together.

mod allocator;
mod exits;

use tactus_core::measurement::{self, Parts};
use tactus_openmp as _;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator::new();

/// The loader runs this before the constructors of every module that depends on the library.
#[used]
#[unsafe(link_section = ".init_array")]
static START: extern "C" fn() = start;

/// And this after their destructors.
#[used]
#[unsafe(link_section = ".fini_array")]
static FINISH: extern "C" fn() = after_destructors;

extern "C" fn start() {
    // SAFETY: it is the calling thread's own `errno`, which C promises to be 0 when `main` begins.
    let programs_errno = unsafe { *libc::__errno_location() };
    measurement::report_panics_briefly();
    measurement::catch_panic(|| {
        exits::start();
        tactus_compiler::start();
        tactus_mpi::start(finish);
        measurement::start(Parts {
            substrates: vec![Box::new(tactus_profile::Profile::from_environment())],
            settings: &[tactus_profile::SETTINGS],
            may_join_job: tactus_mpi::is_loaded(),
        });
    });
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = programs_errno };
}

extern "C" fn after_destructors() {
    if tactus_core::job::can_finish() {
        return finish();
    }
    // The destructor of a library that does not depend on this one may yet call `MPI_Finalize`.
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(), argument: usize) -> libc::c_int;
    }
    tactus_mpi::finish_within_finalize();
    // SAFETY: the handler may ignore its arguments. Unlike one from `atexit` it belongs to no
    // library, so it runs after the destructors of all.
    unsafe { on_exit(finish, 0) };
}

extern "C" fn finish() {
    if !measurement::is_measured_process() {
        return;
    }
    // The program may exit from a thread or a signal handler with little stack. Without memory for
    // another there is none for the results either, but the other ranks still wait for this one.
    let finished = match corosensei::stack::DefaultStack::new(8 << 20) {
        Ok(stack) => corosensei::on_stack(stack, measurement::finish),
        Err(_) => measurement::finish(),
    };
    if finished {
        tactus_mpi::complete_finalize();
    }
}
