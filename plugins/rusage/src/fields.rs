//! The sixteen fields of `struct rusage`, under Score-P's names, units and modes.

use tactus_sdk::metric::{Base, Metric, Mode};

/// One field.
pub(crate) struct Field {
    pub name: &'static str,
    pub description: &'static str,
    quantity: Quantity,
    /// Linux leaves the others at zero.
    pub is_maintained: bool,
}

#[derive(Clone, Copy)]
enum Quantity {
    Microseconds,
    PeakKibibytes,
    Kibibytes,
    Count,
}

const fn field(name: &'static str, quantity: Quantity, description: &'static str) -> Field {
    Field { name, description, quantity, is_maintained: true }
}

const fn unused(name: &'static str, quantity: Quantity, description: &'static str) -> Field {
    Field { name, description, quantity, is_maintained: false }
}

/// In the order of [`values`].
pub(crate) const FIELDS: [Field; 16] = [
    field("ru_utime", Quantity::Microseconds, "CPU time in user mode"),
    field("ru_stime", Quantity::Microseconds, "CPU time in the kernel"),
    field("ru_maxrss", Quantity::PeakKibibytes, "The process's largest resident set so far"),
    unused("ru_ixrss", Quantity::Kibibytes, "Shared memory, summed over time"),
    unused("ru_idrss", Quantity::Kibibytes, "Private data, summed over time"),
    unused("ru_isrss", Quantity::Kibibytes, "Private stack, summed over time"),
    field("ru_minflt", Quantity::Count, "Page faults that needed no I/O"),
    field("ru_majflt", Quantity::Count, "Page faults that needed I/O"),
    unused("ru_nswap", Quantity::Count, "Swaps"),
    field("ru_inblock", Quantity::Count, "Blocks of 512 bytes read from storage"),
    field("ru_oublock", Quantity::Count, "Blocks of 512 bytes written to storage"),
    unused("ru_msgsnd", Quantity::Count, "IPC messages sent"),
    unused("ru_msgrcv", Quantity::Count, "IPC messages received"),
    unused("ru_nsignals", Quantity::Count, "Signals received"),
    field("ru_nvcsw", Quantity::Count, "Context switches made to wait"),
    field("ru_nivcsw", Quantity::Count, "Context switches forced by the scheduler"),
];

/// The value of each of the [`FIELDS`].
#[inline]
pub(crate) fn values(usage: &libc::rusage) -> [u64; 16] {
    let microseconds = |time: libc::timeval| time.tv_sec * 1_000_000 + time.tv_usec;
    [
        microseconds(usage.ru_utime),
        microseconds(usage.ru_stime),
        usage.ru_maxrss,
        usage.ru_ixrss,
        usage.ru_idrss,
        usage.ru_isrss,
        usage.ru_minflt,
        usage.ru_majflt,
        usage.ru_nswap,
        usage.ru_inblock,
        usage.ru_oublock,
        usage.ru_msgsnd,
        usage.ru_msgrcv,
        usage.ru_nsignals,
        usage.ru_nvcsw,
        usage.ru_nivcsw,
    ]
    .map(|value| value as u64)
}

impl Field {
    pub fn metric(&self) -> Metric {
        let (unit, base, exponent, mode) = match self.quantity {
            Quantity::Microseconds => ("s", Base::Decimal, -6, Mode::AccumulatedStart),
            Quantity::PeakKibibytes => ("Bytes", Base::Binary, 10, Mode::AbsoluteNext),
            Quantity::Kibibytes => ("Bytes", Base::Binary, 10, Mode::AccumulatedStart),
            Quantity::Count => ("#", Base::Decimal, 0, Mode::AccumulatedStart),
        };
        let description = self.description.into();
        Metric {
            description,
            unit: unit.into(),
            base,
            exponent,
            mode,
            ..Metric::counter(self.name)
        }
    }
}
