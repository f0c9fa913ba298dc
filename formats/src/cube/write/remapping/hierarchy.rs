//! The metrics that `cube_remap2` derives, under the unique names that Scalasca's users know.

/// A metric of the remapped profile.
pub(super) struct Entry {
    /// The number of its ancestors. Its parent is the nearest earlier entry with one less.
    pub depth: usize,
    pub name: &'static str,
    pub title: &'static str,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    /// The profile's metric of that name, or one that `cube_remap2 -s` fills in.
    Stored,
    /// As `Stored`, but only there for others to use.
    Hidden,
    /// The time of the call paths that belong to it or its descendants.
    Time(Claim),
    /// A CubePL expression for one call path. `${NAME}[${calculation::callpath::id}]` is 1 on the
    /// call paths that belong to the time metric `NAME`, and is written `{NAME}` here.
    Formula(&'static str),
}

/// The call paths that belong to a time metric. Children claim before their parents and earlier
/// siblings before later ones, and the first claim holds.
#[derive(Clone, Copy)]
pub(super) enum Claim {
    /// None of its own.
    Nothing,
    /// Regions of a paradigm, whose role matches a regular expression.
    Role(&'static str, &'static str),
    /// Regions of a paradigm, whose name matches a regular expression.
    Name(&'static str, &'static str),
    /// All that nothing else claims.
    Rest,
}

use Claim::{Name, Nothing, Rest, Role};
use Source::{Formula, Hidden, Stored, Time};

const fn entry(depth: usize, name: &'static str, title: &'static str, source: Source) -> Entry {
    Entry { depth, name, title, source }
}

const STARTUP: &str = "MPI_(Init|Init_thread|Initialized|Finalize|Finalized|Session_.*)";
const COMMUNICATORS: &str = "MPI_(Comm_|Intercomm_|Cart|Graph|Dist_graph_|Dims_|Topo_).*";
const ACTIVE_TARGET: &str = "MPI_Win_(fence|post|start|complete|wait|test)";
const PASSIVE_TARGET: &str = "MPI_Win_(lock|unlock|flush|sync).*";
const COLLECTIVE_ROLES: &str = "one2all|all2one|all2all|other collective";
const OWN_IO: &str = "MPI_File_i?(read|write)(_at|_shared)?(_c)?";
const JOINT_IO: &str = "MPI_File_i?(read|write)_(all|at_all|ordered).*";
const COMPLETION: &str = "MPI_((Wait|Test)(all|any|some)?|Cancel|Request_(free|get_status.*))";
const FILES: &str = "MPI_File_(open|close|delete|sync|preallocate|seek.*|get_.*|set_.*)";
const WINDOWS: &str = "MPI_Win_(create|allocate|attach|detach|free|delete|get|set|shared).*";

/// Time metrics whose names begin so are hidden in a profile without regions of the paradigm.
pub(super) const FAMILIES: [(&str, &str); 3] =
    [("mpi", "mpi"), ("omp", "openmp"), ("pthread", "pthread")];

#[rustfmt::skip]
pub(super) const HIERARCHY: &[Entry] = &[
    entry(0, "time", "Time", Stored),
    entry(1, "execution", "Execution", Time(Nothing)),
    entry(2, "comp", "Computation", Time(Rest)),
    entry(2, "mpi", "MPI", Time(Role("mpi", ".*"))),
    entry(3, "mpi_management", "Management", Time(Nothing)),
    entry(4, "mpi_init_exit", "Start and end", Time(Name("mpi", STARTUP))),
    entry(4, "mpi_mgmt_comm", "Communicators", Time(Name("mpi", COMMUNICATORS))),
    entry(4, "mpi_mgmt_file", "Files", Time(Name("mpi", FILES))),
    entry(4, "mpi_mgmt_win", "Windows", Time(Name("mpi", WINDOWS))),
    entry(3, "mpi_synchronization", "Synchronization", Time(Nothing)),
    entry(4, "mpi_sync_collective", "Barriers", Time(Role("mpi", "barrier"))),
    entry(4, "mpi_rma_synchronization", "One-sided", Time(Nothing)),
    entry(5, "mpi_rma_sync_active", "Active target", Time(Name("mpi", ACTIVE_TARGET))),
    entry(5, "mpi_rma_sync_passive", "Passive target", Time(Name("mpi", PASSIVE_TARGET))),
    entry(3, "mpi_request_handling", "Requests", Time(Name("mpi", "MPI_Test_cancelled"))),
    entry(4, "mpi_request_start", "Start", Time(Name("mpi", "MPI_Start(all)?"))),
    entry(4, "mpi_request_completion", "Completion", Time(Name("mpi", COMPLETION))),
    entry(3, "mpi_communication", "Communication", Time(Nothing)),
    entry(4, "mpi_point2point", "Point-to-point", Time(Role("mpi", "point2point"))),
    entry(4, "mpi_collective", "Collective", Time(Role("mpi", COLLECTIVE_ROLES))),
    entry(4, "mpi_rma_communication", "One-sided", Time(Role("mpi", "rma|atomic"))),
    entry(3, "mpi_io", "File I/O", Time(Nothing)),
    entry(4, "mpi_io_individual", "Individual", Time(Name("mpi", OWN_IO))),
    entry(4, "mpi_io_collective", "Collective", Time(Name("mpi", JOINT_IO))),
    entry(2, "omp_time", "OpenMP", Time(Nothing)),
    entry(3, "omp_synchronization", "Synchronization", Time(Nothing)),
    entry(4, "omp_barrier", "Barriers", Time(Nothing)),
    entry(5, "omp_ebarrier", "Explicit", Time(Role("openmp", "barrier"))),
    entry(5, "omp_ibarrier", "Implicit", Time(Role("openmp", "implicit barrier"))),
    entry(4, "omp_critical", "Critical sections", Time(Role("openmp", "critical|atomic"))),
    entry(4, "omp_lock_api", "Locks", Time(Name("openmp", "omp_.*_lock"))),
    entry(4, "omp_ordered", "Ordered sections", Time(Role("openmp", "ordered"))),
    entry(4, "omp_taskwait", "Waiting for tasks", Time(Role("openmp", "taskwait"))),
    entry(3, "omp_flush", "Flushes", Time(Role("openmp", "flush"))),
    entry(2, "pthread_time", "POSIX threads", Time(Nothing)),
    entry(3, "pthread_synchronization", "Synchronization", Time(Nothing)),
    entry(4, "pthread_lock_api", "Mutexes", Time(Name("pthread", "pthread_mutex_.*"))),
    entry(4, "pthread_conditional", "Conditions", Time(Name("pthread", "pthread_cond_.*"))),
    entry(3, "pthread_management", "Management", Time(Role("pthread", ".*"))),
    entry(1, "overhead", "Overhead", Time(Name("measurement", "TRACE BUFFER FLUSH"))),
    entry(1, "omp_idle_threads", "Idle threads", Stored),
    entry(2, "omp_limited_parallelism", "Limited parallelism", Stored),

    entry(0, "visits", "Visits", Stored),

    entry(0, "bytes", "Bytes transferred", Formula("metric::bytes_sent(e) + metric::bytes_received(e)")),
    entry(1, "bytes_p2p", "Point-to-point", Formula("{mpi_point2point} * metric::bytes(e)")),
    entry(2, "bytes_sent_p2p", "Sent", Formula("{mpi_point2point} * metric::bytes_sent(e)")),
    entry(2, "bytes_received_p2p", "Received", Formula("{mpi_point2point} * metric::bytes_received(e)")),
    entry(1, "bytes_coll", "Collective", Formula("{mpi_collective} * metric::bytes(e)")),
    entry(2, "bytes_sent_coll", "Sent", Formula("{mpi_collective} * metric::bytes_sent(e)")),
    entry(2, "bytes_received_coll", "Received", Formula("{mpi_collective} * metric::bytes_received(e)")),
    entry(1, "bytes_other", "Through requests", Formula("{mpi_request_handling} * metric::bytes(e)")),
    entry(2, "bytes_sent_other", "Sent", Formula("{mpi_request_handling} * metric::bytes_sent(e)")),
    entry(2, "bytes_received_other", "Received", Formula("{mpi_request_handling} * metric::bytes_received(e)")),
    entry(0, "bytes_sent", "Bytes sent", Hidden),
    entry(0, "bytes_received", "Bytes received", Hidden),

    entry(0, "imbalance", "Computational imbalance", Stored),
    entry(1, "imbalance_above", "Above the mean", Stored),
    entry(2, "imbalance_above_single", "The only participant", Stored),
    entry(1, "imbalance_below", "Below the mean", Stored),
    entry(2, "imbalance_below_bypass", "No participant", Stored),
    entry(3, "imbalance_below_singularity", "Left to a single one", Stored),
];
