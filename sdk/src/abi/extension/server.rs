//! The host's side: offers a [`Host`] as a table of C functions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use super::definitions::{DefinitionsRecord, MetricRecord};
use super::encode::Arena;
use super::mirror::{Array, Mirror};
use super::records::{self, HostTable, Sink, slice};
use crate::abi::text::from_c;
use crate::{Host, Ipc, IpcError, RegionId};

/// Any thread may use `ipc`. The rest belongs to the one that called [`serve`].
#[repr(C)]
struct Server<'a> {
    /// First, so that the context of [`serve_channel`] is this much of a server.
    ipc: &'a dyn Ipc,
    host: &'a dyn Host,
    definitions: RefCell<Arena>,
    regions: RefCell<BTreeMap<u32, *const records::Region>>,
    snapshot: RefCell<Arena>,
}

/// Offers only the functions for messages.
pub(super) fn serve_channel<R>(ipc: &dyn Ipc, work: impl FnOnce(&HostTable) -> R) -> R {
    work(&HostTable { context: (&raw const ipc).cast(), ..channel(ipc) })
}

fn channel(ipc: &dyn Ipc) -> HostTable {
    HostTable {
        size: size_of::<HostTable>(),
        rank: ipc.rank(),
        rank_count: ipc.size(),
        send: Some(send),
        receive: Some(receive),
        broadcast: Some(broadcast),
        ..HostTable::default()
    }
}

pub(super) fn serve<R>(host: &dyn Host, work: impl FnOnce(&HostTable) -> R) -> R {
    let mut definitions = Arena::default();
    let directory =
        host.experiment_directory().map(|it| definitions.text(it.as_os_str().as_bytes()));
    let server = Server {
        host,
        ipc: host.ipc(),
        definitions: definitions.into(),
        regions: RefCell::default(),
        snapshot: RefCell::default(),
    };
    work(&HostTable {
        context: (&raw const server).cast(),
        experiment_directory: directory.unwrap_or(ptr::null()),
        get_process: Some(get_process),
        get_region: Some(get_region),
        get_counters: Some(get_counters),
        take_snapshot: Some(take_snapshot),
        release_snapshot: Some(release_snapshot),
        warn: Some(warn),
        get_metrics: Some(get_metrics),
        get_definitions: Some(get_definitions),
        get_visit_cost: Some(get_visit_cost),
        get_began_at: Some(get_began_at),
        get_ended_at: Some(get_ended_at),
        ..channel(server.ipc)
    })
}

/// A plugin's handle on the [`Server`], which it may use while [`serve`] runs.
type Context = *const c_void;

/// None after a panic.
unsafe fn answer<R>(context: Context, work: impl FnOnce(&Server) -> R) -> Option<R> {
    // SAFETY: the plugin passes the table's context.
    let server = unsafe { &*context.cast::<Server>() };
    catch_unwind(AssertUnwindSafe(|| work(server))).ok()
}

unsafe extern "C" fn get_process(context: Context) -> *const records::Process {
    let work = |it: &Server| it.definitions.borrow_mut().process(&it.host.process());
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, work) }.unwrap_or(ptr::null())
}

unsafe extern "C" fn get_region(context: Context, id: u32) -> *const records::Region {
    let work = |it: &Server| {
        let region = it.host.region(RegionId(id))?;
        let encode = || it.definitions.borrow_mut().region(region);
        Some(*it.regions.borrow_mut().entry(id).or_insert_with(encode))
    };
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, work) }.flatten().unwrap_or(ptr::null())
}

unsafe extern "C" fn get_counters(context: Context, count: *mut usize) -> *const records::Counter {
    let work = |it: &Server| {
        let counters = it.host.counters();
        (it.definitions.borrow_mut().counters(&counters), counters.len())
    };
    // SAFETY: the plugin keeps the header's contract.
    unsafe {
        let (first, length) = answer(context, work).unwrap_or((ptr::null(), 0));
        *count = length;
        first
    }
}

unsafe extern "C" fn get_metrics(
    context: Context,
    count: *mut usize,
) -> *const *const MetricRecord {
    let work = |it: &Server| it.host.metrics().encode(&mut it.definitions.borrow_mut());
    // SAFETY: the plugin keeps the header's contract.
    unsafe {
        let array = answer(context, work).unwrap_or(Array { count: 0, items: ptr::null() });
        *count = array.count;
        array.items
    }
}

unsafe extern "C" fn get_definitions(context: Context) -> *const DefinitionsRecord {
    let work = |it: &Server| it.host.definitions().encode(&mut it.definitions.borrow_mut());
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, work) }.unwrap_or(ptr::null())
}

unsafe extern "C" fn get_visit_cost(context: Context) -> f64 {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, |it| it.host.visit_cost()) }.flatten().unwrap_or(-1.0)
}

unsafe extern "C" fn get_began_at(context: Context) -> u64 {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, |it| it.host.began_at()) }.flatten().unwrap_or(0)
}

unsafe extern "C" fn get_ended_at(context: Context) -> u64 {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, |it| it.host.ended_at()) }.flatten().unwrap_or(0)
}

unsafe extern "C" fn take_snapshot(context: Context) -> *const records::Snapshot {
    let work = |it: &Server| {
        it.snapshot.take();
        it.snapshot.borrow_mut().snapshot(it.host.snapshot())
    };
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, work) }.unwrap_or(ptr::null())
}

unsafe extern "C" fn release_snapshot(context: Context) {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, |it| drop(it.snapshot.take())) };
}

unsafe extern "C" fn warn(context: Context, message: *const c_char) {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { answer(context, |it| it.host.warn(&from_c(message))) };
}

/// Gives the sink the message, or else the reason.
unsafe fn exchange(
    context: Context,
    result: *const Sink,
    work: impl FnOnce(&dyn Ipc) -> Result<Vec<u8>, IpcError>,
) -> bool {
    // SAFETY: the plugin keeps the header's contract.
    unsafe {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(*context.cast::<&dyn Ipc>())));
        let outcome = outcome.unwrap_or_else(|_| Err(IpcError("internal error".into())));
        Sink::give(result, outcome.as_deref().unwrap_or_else(|error| error.0.as_bytes()));
        outcome.is_ok()
    }
}

unsafe extern "C" fn send(
    context: Context,
    to: u32,
    bytes: *const c_void,
    length: usize,
    result: *const Sink,
) -> bool {
    // SAFETY: the plugin keeps the header's contract.
    unsafe {
        let message = slice(bytes.cast(), length);
        exchange(context, result, |ipc| ipc.send(to, message).map(|()| Vec::new()))
    }
}

unsafe extern "C" fn receive(context: Context, from: u32, result: *const Sink) -> bool {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { exchange(context, result, |ipc| ipc.receive(from)) }
}

unsafe extern "C" fn broadcast(
    context: Context,
    bytes: *const c_void,
    length: usize,
    result: *const Sink,
) -> bool {
    // SAFETY: the plugin keeps the header's contract.
    unsafe { exchange(context, result, |ipc| ipc.broadcast(slice(bytes.cast(), length).to_vec())) }
}
