//! The events of one-sided communication.

use std::ffi::c_int;

use tactus_core::{unrecorded, with_thread};
use tactus_sdk::Event;
use tactus_sdk::rma::{ALL_TARGETS, AtomicKind, LockKind, RmaEvent, SyncLevel, WindowCollective};

use super::Heard;
use super::epochs::{Epochs, Reach};
use super::parts::{NOTHING, Part, Work};
use crate::arguments::Position;
use crate::bytes::Volume;
use crate::function::{Mode, Semantics};
use crate::library::SUCCESS;
use crate::objects::windows::{self, ALL, Window};
use crate::objects::{communicators, members};

/// What a call does with its window.
#[derive(Clone, Copy)]
pub enum WindowCall {
    Create { communicator: Position, allocates: bool },
    Free,
    Name,
    Transfer(TransferKind),
    Synchronise(Synchronisation),
}

#[derive(Clone, Copy)]
pub enum TransferKind {
    Put,
    Get,
    Atomic(AtomicKind),
}

/// A position is that of a target's rank, without which the call is for all targets.
#[derive(Clone, Copy)]
pub enum Synchronisation {
    Fence,
    Start,
    Complete,
    Post,
    Wait,
    Test,
    Lock(Option<Position>),
    Unlock(Option<Position>),
    Flush(Option<Position>),
    FlushLocal(Option<Position>),
}

impl WindowCall {
    pub(super) fn run(self, call: Heard, position: Position) -> c_int {
        let known = || ALL.get(call.arguments.handle(position));
        match self {
            Self::Create { communicator, allocates } => {
                create(call, communicator, allocates, position)
            }
            Self::Free => free(call),
            Self::Name => {
                let code = call.invocation.forward();
                if let (SUCCESS, Some(window)) = (code, known()) {
                    window.set_name(call.arguments.text(1));
                }
                code
            }
            Self::Transfer(kind) => match known() {
                Some(window) if call.is_on => kind.run(call, window),
                _ => call.forward_silently(),
            },
            Self::Synchronise(how) => match known() {
                Some(window) if call.is_on => how.run(call, window),
                _ => call.invocation.forward(),
            },
        }
    }
}

fn announce(call: Heard, event: RmaEvent) -> bool {
    call.announce(Event::Rma(event))
}

fn create(call: Heard, communicator: Position, allocates: bool, new: Position) -> c_int {
    let (arguments, level) = (call.arguments, SyncLevel::Process);
    let given = communicators::given(arguments.library, arguments.handle(communicator));
    let Some((on, id)) = given.and_then(|it| Some((it, it.id?))) else {
        return call.invocation.forward();
    };
    let has_begun = announce(call, RmaEvent::CollectiveBegin(level));
    let code = call.invocation.forward();
    let window = if code == SUCCESS {
        let name = call.invocation.function.name();
        let window = Window::define(name, (on, id), allocates, has_begun);
        ALL.insert(arguments.handle_at(new, 0), window);
        if has_begun {
            announce(call, RmaEvent::WinCreate(window.id));
        }
        window.id
    } else {
        windows::failed()
    };
    let kind = match allocates {
        true => WindowCollective::CreateHandleAndAllocate,
        false => WindowCollective::CreateHandle,
    };
    if has_begun {
        announce(call, RmaEvent::CollectiveEnd { window, kind, level });
    }
    code
}

fn free(call: Heard) -> c_int {
    let handle = call.arguments.handle_behind(0);
    let Some((handle, window)) = handle.and_then(|it| Some((it, ALL.remove(it)?))) else {
        return call.invocation.forward();
    };
    let level = SyncLevel::Process;
    let has_begun = announce(call, RmaEvent::CollectiveBegin(level));
    let code = call.invocation.forward();
    if code == SUCCESS {
        complete(window, None, Reach::EndOfEpoch);
        unrecorded(|| window.epochs.with(|epochs| *epochs = Epochs::default()));
    } else {
        ALL.insert(handle, window);
    }
    if has_begun {
        if code == SUCCESS && window.has_create_event {
            announce(call, RmaEvent::WinDestroy(window.id));
        }
        let kind = match window.is_allocated {
            true => WindowCollective::DestroyHandleAndDeallocate,
            false => WindowCollective::DestroyHandle,
        };
        let window = if code == SUCCESS { window.id } else { windows::failed() };
        announce(call, RmaEvent::CollectiveEnd { window, kind, level });
    }
    code
}

fn complete(window: &Window, target: Option<u32>, reach: Reach) {
    with_thread(|thread| window.epochs.with(|it| it.complete(thread, window.id, target, reach)));
}

impl TransferKind {
    fn run(self, call: Heard, on: &'static Window) -> c_int {
        let (arguments, code) = (call.arguments, call.invocation.forward());
        let (SUCCESS, Semantics::Transfer(transfer)) = (code, &call.invocation.function.semantics)
        else {
            return code;
        };
        let (window, target) = (on.id, arguments.int(transfer.target) as u32);
        let has_request = !matches!(transfer.mode, Mode::Blocking);
        let start = |volume: Volume| {
            with_thread(|thread| {
                if thread.is_paused() {
                    return None;
                }
                let (sent, received) = (volume.sent, volume.received);
                // Under the lock, or another thread could announce the end first.
                on.epochs.with(|epochs| {
                    let id = epochs.start(target, matches!(self, Self::Get), has_request);
                    thread.announce(Event::Rma(match self {
                        Self::Put => RmaEvent::Put { window, target, bytes: sent, id },
                        Self::Get => RmaEvent::Get { window, target, bytes: received, id },
                        Self::Atomic(kind) => {
                            RmaEvent::Atomic { window, target, kind, sent, received, id }
                        }
                    }));
                    Some(Part { id, work: Work::Transfer { window: on, target } })
                })
            })?
        };
        call.keep(transfer.volume(arguments).and_then(start).map_or(NOTHING, Part::alone), true);
        code
    }
}

impl Synchronisation {
    fn run(self, call: Heard, on: &Window) -> c_int {
        let (arguments, window) = (call.arguments, on.id);
        let target = match self {
            Self::Lock(it) | Self::Unlock(it) | Self::Flush(it) | Self::FlushLocal(it) => {
                it.map(|position| arguments.int(position) as u32)
            }
            _ => None,
        };
        if target.is_some_and(|target| target as usize >= on.size) {
            return call.invocation.forward();
        }
        let release = RmaEvent::ReleaseLock { window, target: target.unwrap_or(ALL_TARGETS) };
        let has_begun = match self {
            Self::Fence => announce(call, RmaEvent::CollectiveBegin(SyncLevel::ProcessAndMemory)),
            Self::Lock(_) => {
                let is_exclusive =
                    target.is_some() && arguments.int(0) == arguments.library.abi.lock_exclusive;
                let kind = if is_exclusive { LockKind::Exclusive } else { LockKind::Shared };
                let target = target.unwrap_or(ALL_TARGETS);
                announce(call, RmaEvent::RequestLock { window, target, kind })
            }
            _ => false,
        };
        let code = call.invocation.forward();
        if let (SUCCESS, Some(reach)) = (code, self.reach()) {
            complete(on, target, reach);
        }
        let last = match self {
            Self::Fence if has_begun => Some(RmaEvent::CollectiveEnd {
                window: if code == SUCCESS { window } else { windows::failed() },
                kind: WindowCollective::Barrier,
                level: SyncLevel::ProcessAndMemory,
            }),
            Self::Lock(_) if has_begun && code != SUCCESS => Some(release),
            _ if code != SUCCESS => None,
            Self::Unlock(_) => Some(release),
            _ => self.group_sync(call, on),
        };
        last.map(|event| announce(call, event));
        code
    }

    fn reach(self) -> Option<Reach> {
        match self {
            Self::FlushLocal(_) => Some(Reach::Origin),
            Self::Fence | Self::Complete => Some(Reach::EndOfEpoch),
            Self::Unlock(_) | Self::Flush(_) => Some(Reach::Target),
            _ => None,
        }
    }

    /// The call has succeeded.
    fn group_sync(self, call: Heard, on: &Window) -> Option<RmaEvent> {
        let arguments = call.arguments;
        let (given, level) = match self {
            Self::Start | Self::Post => (
                Some(members::of_group(arguments.library, arguments.handle(0))),
                SyncLevel::Process,
            ),
            Self::Test if arguments.int_at(1, 0) == 0 => (None, SyncLevel::None),
            Self::Complete | Self::Wait | Self::Test => (None, SyncLevel::ProcessAndMemory),
            _ => return None,
        };
        let group = with_thread(|_| {
            on.epochs.with(|epochs| {
                let is_access = matches!(self, Self::Start | Self::Complete);
                let group = if is_access { &mut epochs.access } else { &mut epochs.exposure };
                *group = given.unwrap_or(*group);
                *group
            })
        })??;
        Some(RmaEvent::GroupSync { window: on.id, group, level })
    }
}
