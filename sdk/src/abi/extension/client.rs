//! The plugin's side: a [`Host`] made of a table of C functions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::rc::Rc;

use super::decode;
use super::mirror::{Array, Mirror};
use super::records::{HostTable, Sink, read_record, read_records};
use crate::abi::text::to_c;
use crate::{
    Counter, Definitions, Host, Ipc, IpcError, Process, Region, RegionId, Snapshot, metric,
};

/// Panics where the host fails, as a host that is linked in would.
pub(crate) struct RemoteHost {
    channel: Channel,
    /// Only grows.
    regions: RefCell<BTreeMap<RegionId, Rc<Region>>>,
}

struct Channel(HostTable);

// SAFETY: the header lets any thread call the functions that `Ipc` uses.
unsafe impl Send for Channel {}
// SAFETY: as above.
unsafe impl Sync for Channel {}

impl RemoteHost {
    /// # Safety
    /// The table keeps the header's contract for as long as the result lives.
    pub unsafe fn new(table: *const HostTable) -> Self {
        // SAFETY: the caller's promise.
        let table = unsafe { read_record(table) }.unwrap_or_default();
        Self { channel: Channel(table), regions: RefCell::default() }
    }
}

pub(super) fn service<F>(function: Option<F>) -> F {
    function.expect("the host lacks a service that the plugin needs")
}

impl Host for RemoteHost {
    fn process(&self) -> Process {
        let table = &self.channel.0;
        // SAFETY: the promise made to `new`.
        unsafe {
            let record = read_record(service(table.get_process)(table.context));
            decode::process(record.expect("the host could not describe the process"))
        }
    }

    fn snapshot(&self) -> Snapshot {
        let table = &self.channel.0;
        // SAFETY: the promise made to `new`. The records are copied before their release.
        unsafe {
            let record = read_record(service(table.take_snapshot)(table.context));
            let snapshot = record.and_then(|record| decode::snapshot(record));
            service(table.release_snapshot)(table.context);
            snapshot.expect("the host gave no snapshot that this plugin can read")
        }
    }

    fn region(&self, id: RegionId) -> Option<&Region> {
        let table = &self.channel.0;
        let mut regions = self.regions.borrow_mut();
        // SAFETY: the promise made to `new`. An `Rc` in the map lives as long as `self`.
        unsafe {
            if let Some(known) = regions.get(&id) {
                return Rc::as_ptr(known).as_ref();
            }
            let record = read_record(service(table.get_region)(table.context, id.0))?;
            Rc::as_ptr(regions.entry(id).or_insert(decode::region(record).into())).as_ref()
        }
    }

    fn counters(&self) -> Vec<Counter> {
        let table = &self.channel.0;
        let mut count = 0;
        // SAFETY: the promise made to `new`.
        unsafe {
            let first = service(table.get_counters)(table.context, &mut count);
            read_records(first, count).map(|record| decode::counter(record)).collect()
        }
    }

    fn metrics(&self) -> Vec<metric::Definition> {
        let table = &self.channel.0;
        let mut count = 0;
        // SAFETY: the promise made to `new`.
        let metrics = unsafe {
            let items = service(table.get_metrics)(table.context, &mut count);
            Vec::decode(Array { count, items })
        };
        metrics.expect("the host has metrics that this plugin cannot read")
    }

    fn definitions(&self) -> Definitions {
        let table = &self.channel.0;
        // SAFETY: the promise made to `new`.
        let definitions = unsafe {
            let record = service(table.get_definitions)(table.context);
            if record.is_null() { None } else { Definitions::decode(record) }
        };
        definitions.expect("the host gave no definitions that this plugin can read")
    }

    fn began_at(&self) -> Option<u64> {
        let table = &self.channel.0;
        // SAFETY: the promise made to `new`.
        Some(unsafe { table.get_began_at?(table.context) }).filter(|&time| time != 0)
    }

    fn ended_at(&self) -> Option<u64> {
        let table = &self.channel.0;
        // SAFETY: the promise made to `new`.
        Some(unsafe { table.get_ended_at?(table.context) }).filter(|&time| time != 0)
    }

    fn visit_cost(&self) -> Option<f64> {
        let table = &self.channel.0;
        // SAFETY: the promise made to `new`.
        Some(unsafe { table.get_visit_cost?(table.context) }).filter(|&cost| cost >= 0.0)
    }

    fn ipc(&self) -> &dyn Ipc {
        &self.channel
    }

    fn experiment_directory(&self) -> Option<PathBuf> {
        let path = self.channel.0.experiment_directory;
        // SAFETY: the promise made to `new`.
        let path = (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) })?;
        Some(OsStr::from_bytes(path.to_bytes()).into())
    }

    fn warn(&self, message: &str) {
        let table = &self.channel.0;
        // SAFETY: the promise made to `new`.
        unsafe { service(table.warn)(table.context, to_c(message).as_ptr()) }
    }
}

fn exchange(call: impl FnOnce(&Sink) -> bool) -> Result<Vec<u8>, IpcError> {
    match Sink::collect(call) {
        (true, message) => Ok(message),
        (false, reason) => Err(IpcError(String::from_utf8_lossy(&reason).into())),
    }
}

impl Ipc for Channel {
    fn rank(&self) -> u32 {
        self.0.rank
    }

    fn size(&self) -> u32 {
        self.0.rank_count
    }

    fn send(&self, to: u32, message: &[u8]) -> Result<(), IpcError> {
        let (send, bytes) = (service(self.0.send), message.as_ptr().cast());
        // SAFETY: the promise made to `RemoteHost::new`.
        exchange(|sink| unsafe { send(self.0.context, to, bytes, message.len(), sink) }).map(drop)
    }

    fn receive(&self, from: u32) -> Result<Vec<u8>, IpcError> {
        // SAFETY: the promise made to `RemoteHost::new`.
        exchange(|sink| unsafe { service(self.0.receive)(self.0.context, from, sink) })
    }

    fn broadcast(&self, message: Vec<u8>) -> Result<Vec<u8>, IpcError> {
        let (broadcast, bytes) = (service(self.0.broadcast), message.as_ptr().cast());
        // SAFETY: the promise made to `RemoteHost::new`.
        exchange(|sink| unsafe { broadcast(self.0.context, bytes, message.len(), sink) })
    }
}
