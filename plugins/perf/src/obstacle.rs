//! Why the kernel refuses an event, in words that say what to do.

use std::{fs, io};

use crate::counter::{Counter, Role};
use crate::event::{Event, Modes};
use crate::group::{MOST_COUNTERS, Refusal};
use crate::sysfs::Sysfs;

/// What a refusal's meaning depends on.
pub(crate) struct Machine {
    pub has_cpu_pmu: bool,
    /// `kernel.perf_event_paranoid`.
    pub paranoia: Option<i32>,
}

impl Machine {
    pub fn inspect(sysfs: &Sysfs) -> Self {
        let paranoia = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid");
        let paranoia = paranoia.ok().and_then(|text| text.trim().parse().ok());
        Self { has_cpu_pmu: sysfs.has_cpu_pmu(), paranoia }
    }

    /// Opens the event alone, and settles its modes. An error continues the event's name.
    pub fn try_out(&self, mut event: Event) -> Result<Event, String> {
        let mut opened = Counter::open(&event, Role::Leader);
        let is_invalid = opened.as_ref().is_err_and(|it| it.raw_os_error() == Some(libc::EINVAL));
        if is_invalid && event.modes == Modes::Unstated && !event.is_of_the_cpu() {
            // Some PMUs, such as msr, cannot tell the modes apart.
            event.modes = Modes::All;
            opened = Counter::open(&event, Role::Leader);
        }
        match opened {
            Ok(_) => Ok(event),
            Err(error) => Err(self.explain(&event, &error)),
        }
    }

    /// Why the event cannot be opened alone.
    pub fn explain(&self, event: &Event, error: &io::Error) -> String {
        match error.raw_os_error().unwrap_or(0) {
            libc::EMFILE | libc::ENFILE => NO_DESCRIPTOR.into(),
            libc::ENOSYS => "needs perf_event_open, which this kernel or container lacks".into(),
            _ if event.is_of_the_cpu() && !self.has_cpu_pmu => {
                "needs hardware counters, and this machine has no PMU (a virtual machine gets \
                 one from its hypervisor's settings)"
                    .into()
            }
            libc::EACCES | libc::EPERM => self.explain_denial(event),
            libc::ENOENT | libc::EOPNOTSUPP | libc::ENODEV | libc::EINVAL => {
                "is not an event that this CPU and kernel can count for a thread".into()
            }
            libc::EBUSY => "needs a PMU that another tool has taken for itself".into(),
            _ => format!("cannot be opened: {error}"),
        }
    }

    fn explain_denial(&self, event: &Event) -> String {
        let (need, highest) = match event.modes {
            _ if event.happens_in_the_kernel() => {
                ("would read zero without permission to count in kernel mode", 1)
            }
            Modes::Kernel | Modes::All => ("needs permission to count in kernel mode", 1),
            Modes::Unstated | Modes::User => ("needs permission to use perf", 2),
        };
        match self.paranoia {
            Some(level) if level > highest => format!(
                "{need} (kernel.perf_event_paranoid is {level}: have it set to {highest}, or get \
                 CAP_PERFMON)"
            ),
            _ => format!(
                "{need}, which a seccomp filter or security module denies (give a container \
                 CAP_PERFMON)"
            ),
        }
    }
}

const NO_DESCRIPTOR: &str =
    "needs a file descriptor for each thread, and none is left (raise ulimit -n)";

/// Why an event that can be opened alone did not join a thread's group.
pub(crate) fn explain_refusal(refusal: &Refusal) -> String {
    const TOO_MANY: &str = "is one counter too many";
    match refusal {
        Refusal::Full => format!("{TOO_MANY}: a list holds at most {MOST_COUNTERS}"),
        Refusal::NeverRuns => format!(
            "{TOO_MANY}: something else holds a hardware counter (kernel.nmi_watchdog=0 frees one)"
        ),
        Refusal::Kernel(error) => match error.raw_os_error().unwrap_or(0) {
            libc::EINVAL | libc::ENOSPC => format!(
                "{TOO_MANY}: the CPU cannot count it with those before it (give it a run of its own)"
            ),
            libc::EMFILE | libc::ENFILE => NO_DESCRIPTOR.into(),
            _ => format!("cannot be opened: {error}"),
        },
    }
}
