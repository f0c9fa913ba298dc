//! A metric plugin's life cycle, in Score-P's order.

mod blocks;
mod contract;
mod counters;

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::Barrier;
use std::time::{Duration, Instant};

use tactus_sdk::abi::extension::{MetricEntry, MetricExtension};
use tactus_sdk::abi::metric::Entry;
use tactus_sdk::metric::{Phase, Scope, Synchronicity};

use super::journal::THREADS;
use super::witness::{self, call, call_with, fact, violation};
use blocks::Blocks;
use contract::{Offered, Plugin};
use counters::Counters;

/// Counts half nanoseconds, so that no time from a clock of the plugin's own falls in the run.
extern "C" fn clock() -> u64 {
    2 * tactus_core::clock::now()
}

/// # Safety
/// Both are a metric plugin's entry functions, and the process may crash.
pub unsafe fn drive(
    entry: *mut c_void,
    extension: Option<MetricEntry>,
    mut tokens: Vec<String>,
    duration: Duration,
) {
    // SAFETY: the caller's promise.
    let info = call("the entry function", || unsafe {
        std::mem::transmute::<*mut c_void, Entry>(entry)()
    });
    let Some(plugin) = Plugin::check(info) else { return };
    // SAFETY: the caller's promise.
    let connect = |entry| unsafe { MetricExtension::new(entry, warn) };
    let extension = witness::during("its extension's entry function", || extension.map(connect));
    let (blocks, began) = (Blocks::default(), clock());
    if let Some(set_clock) = info.set_clock_function {
        // SAFETY: here and below, the call is the one that the contract has next.
        call("set_clock_function", || unsafe { set_clock(clock) });
    }
    // SAFETY: as above.
    match call("initialize", || unsafe { (plugin.initialize)() }) {
        0 => {
            if tokens.is_empty() {
                tokens = choose_tokens(extension);
            }
            let metrics = ask_for_metrics(&plugin, &tokens, &blocks);
            if !metrics.is_empty() {
                measure(&plugin, || Counters::add(&plugin, &metrics, &blocks, began), duration);
            }
            if extension.is_some_and(|it| witness::during("has_failed", || it.has_failed())) {
                violation("it switched itself off, as after a panic; its standard error says why");
            }
        }
        status => violation(format!("initialize returned {status}, so nothing would be measured")),
    }
    // SAFETY: as above.
    blocks.free_after(|| call("finalize", || unsafe { (plugin.finalize)() }));
}

unsafe extern "C" fn warn(message: *const c_char) {
    // SAFETY: the contract makes it a C string.
    eprintln!("{}", unsafe { CStr::from_ptr(message) }.to_string_lossy());
}

fn choose_tokens(extension: Option<MetricExtension>) -> Vec<String> {
    /// More hardware counters may not fit together.
    const MOST: usize = 3;
    let offers = extension.map(|it| call("get_offers", || it.offers())).unwrap_or_default();
    let available = offers.into_iter().filter(|offer| offer.obstacle.is_none());
    let mut tokens: Vec<_> = available.map(|offer| offer.token).take(MOST).collect();
    if tokens.is_empty() {
        tokens.push("*".into());
    }
    fact(format!("No token was given, so it is asked for {}", tokens.join(", ")));
    tokens
}

fn ask_for_metrics(plugin: &Plugin, tokens: &[String], blocks: &Blocks) -> Vec<Offered> {
    let (mut metrics, mut all_answered) = (Vec::new(), true);
    for token in tokens {
        // It is never freed, so a name that points to it is seen to be the host's.
        let writable = CString::new(&**token).unwrap_or_default().into_raw();
        blocks.lend(writable as usize);
        // SAFETY: the token is a C string that the plugin may write to.
        let array =
            call_with("get_event_info", token, || unsafe { (plugin.get_event_info)(writable) });
        if array.is_null() {
            violation(format!(
                "get_event_info({token:?}) returned NULL; for no metrics, return an array whose \
                 first name is NULL"
            ));
            all_answered = false;
            continue;
        }
        let reading = format!("the host's reading of the array from get_event_info({token:?})");
        // SAFETY: the contract makes it a terminated array.
        let offered = witness::during(&reading, || unsafe { Offered::read_all(array, blocks) });
        if offered.is_empty() {
            fact(format!("The token {token:?} stands for no metric"));
        }
        metrics.extend(offered);
    }
    if metrics.is_empty() && all_answered {
        violation("no token gave a metric, so none was read; name some after the library");
    }
    metrics
}

fn measure<'a>(plugin: &Plugin, add: impl Fn() -> Counters<'a> + Sync, duration: Duration) {
    let synchronize = |phase: Phase| {
        if let Some(function) = plugin.info.synchronize.filter(|_| plugin.info.plugin_version > 0) {
            // SAFETY: it is called once at each end of the run.
            call("synchronize", || unsafe { function(true, phase as u32) });
        }
    };
    let threads = if plugin.scope == Scope::Thread { THREADS } else { 1 };
    // Threads do the same thing at the same time, so that races show and the blame is right.
    let together = Barrier::new(threads);
    let read_for_a_while = |counters: &mut Counters| {
        together.wait();
        let began = Instant::now();
        for round in 0.. {
            witness::stay_alive();
            counters.read_at_event();
            if round >= 2 && began.elapsed() > duration {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    };

    let mut main = add();
    // A read may come before the start is announced.
    main.read_at_event();
    synchronize(Phase::Begin);
    let mut workers: Vec<Counters> = std::thread::scope(|scope| {
        let (add, together, read_for_a_while) = (&add, &together, &read_for_a_while);
        let start = |number| {
            scope.spawn(move || {
                witness::become_thread(number);
                together.wait();
                let mut counters = add();
                read_for_a_while(&mut counters);
                counters
            })
        };
        let workers: Vec<_> = (1..threads).map(start).collect();
        together.wait();
        read_for_a_while(&mut main);
        workers.into_iter().map(|it| it.join().expect("a panic ends the child")).collect()
    });
    main.time_reads();
    synchronize(Phase::End);
    // The exits of regions that are still open.
    main.read_at_event();
    workers.insert(0, main);
    if plugin.synchronicity >= Synchronicity::AsyncAtEvents {
        workers.iter_mut().for_each(Counters::read_all);
    }
    workers[0].describe();
}
