//! The events of files. A file is the first argument of its calls, and as wide as a pointer.

use std::ffi::c_int;

use tactus_core::with_thread;
use tactus_sdk::io::{self, AccessMode, IoEvent, Whence};
use tactus_sdk::{Event, RequestId};

use super::Heard;
use super::parts::{NOTHING, Part, Work, new_id};
use crate::abi::Handle;
use crate::arguments::{Arguments, Position};
use crate::bytes::Access;
use crate::function::{Mode, Semantics};
use crate::library::{SUCCESS, Status};
use crate::objects::communicators;
use crate::objects::files::{self, ALL, OpenFile};

/// What a call does with a file.
#[derive(Clone, Copy)]
pub enum FileCall {
    Open,
    Close,
    Delete,
    Seek { is_shared: bool },
    Access { offset: Option<Position>, is_collective: bool },
}

impl FileCall {
    pub(super) fn run(self, call: Heard) -> c_int {
        let known = || ALL.get(Handle(call.arguments.word(0))).filter(|_| call.is_on);
        match (self, &call.invocation.function.semantics) {
            (Self::Open, _) => return open(call),
            (Self::Close, _) => return close(call),
            (Self::Delete, _) => return delete(call),
            (Self::Seek { is_shared }, _) => known().map(|file| seek(call, file, is_shared)),
            (Self::Access { offset, is_collective }, Semantics::Access(access)) => {
                known().map(|file| Accessing { call, file, access }.run(offset, is_collective))
            }
            (Self::Access { .. }, _) => None,
        }
        .unwrap_or_else(|| call.forward_silently())
    }
}

fn announce(call: Heard, event: IoEvent) -> bool {
    call.announce(Event::Io(event))
}

/// `MPI_File_open(comm, filename, amode, info, fh)`.
fn open(call: Heard) -> c_int {
    let (arguments, code) = (call.arguments, call.invocation.forward());
    let library = arguments.library;
    let on = (code == SUCCESS).then(|| communicators::given(library, arguments.handle(0)));
    let Some(on) = on.flatten() else { return code };
    let modes = &library.abi.file_modes;
    let bit = |mode, bit| if arguments.int(2) & mode != 0 { bit } else { 0 };
    let access = match (bit(modes.read_only, 1), bit(modes.write_only, 1)) {
        (1, _) => AccessMode::ReadOnly,
        (_, 1) => AccessMode::WriteOnly,
        _ => AccessMode::ReadWrite,
    };
    let creation = bit(modes.create, io::creation::CREATE)
        | bit(modes.exclusive, io::creation::EXCLUSIVE)
        | bit(modes.sequential, io::creation::NO_SEEK)
        | bit(modes.unique, io::creation::UNIQUE);
    let deletion = bit(modes.delete_on_close, io::status::DELETE_ON_CLOSE);
    let status = bit(modes.append, io::status::APPEND) | deletion;

    let file = OpenFile::define(arguments.text(1), on, [deletion != 0, call.is_audible()]);
    arguments.file_behind(4).inspect(|&handle| ALL.insert(handle, file));
    announce(call, IoEvent::CreateHandle { handle: file.id, access, creation, status });
    code
}

/// Comes before `MPI_File_close`.
pub(super) fn forget(arguments: Arguments) -> Option<(Handle, &'static OpenFile)> {
    let handle = arguments.file_behind(0)?;
    Some((handle, ALL.remove(handle)?))
}

fn close(call: Heard) -> c_int {
    let closed = forget(call.arguments);
    let code = call.invocation.forward();
    let Some((handle, file)) = closed else { return code };
    if code != SUCCESS {
        ALL.insert(handle, file);
        return code;
    }
    if file.is_deleted_on_close {
        announce(call, IoEvent::DeleteFile(file.file));
    }
    if file.has_create_event {
        announce(call, IoEvent::DestroyHandle(file.id));
    }
    code
}

fn delete(call: Heard) -> c_int {
    let code = call.invocation.forward();
    if code == SUCCESS && call.is_audible() {
        announce(call, IoEvent::DeleteFile(files::named(call.arguments.text(0))));
    }
    code
}

/// `MPI_File_seek(fh, offset, whence)`.
fn seek(call: Heard, file: &OpenFile, is_shared: bool) -> c_int {
    let (arguments, code) = (call.arguments, call.invocation.forward());
    if code == SUCCESS {
        let (library, request) = (arguments.library, arguments.word(1) as i64);
        let position = || library.file_position(Handle(arguments.word(0)), is_shared);
        let (whence, result) = match arguments.int(2) {
            whence if whence == library.abi.seek_current => (Whence::Current, position()),
            whence if whence == library.abi.seek_end => (Whence::End, position()),
            _ => (Whence::Start, request as u64),
        };
        announce(call, IoEvent::Seek { handle: file.id, request, whence, result });
    }
    code
}

/// A read or a write.
#[derive(Clone, Copy)]
struct Accessing<'a> {
    call: Heard<'a>,
    file: &'a OpenFile,
    access: &'a Access,
}

impl Accessing<'_> {
    fn run(self, offset: Option<Position>, is_collective: bool) -> c_int {
        let Self { call, file, access } = self;
        let Some(payload) = access.payload else { return self.end_split() };
        let (handle, is_blocking) = (file.id, access.status.is_some());
        let begin = || self.begin(offset, is_collective);
        let early = call.arguments.looks_valid(payload).then(begin);
        let code = call.invocation.forward();
        let id = early.or_else(|| (code == SUCCESS).then(begin)).flatten();
        match id {
            None if code == SUCCESS => call.keep(NOTHING, false),
            None => {}
            Some(id) if is_blocking => self.complete(id, code),
            Some(id) if code != SUCCESS => {
                _ = announce(call, IoEvent::OperationCancelled(handle, id))
            }
            Some(id) => {
                announce(call, IoEvent::OperationIssued(handle, id));
                if let Mode::Blocking = access.mode {
                    with_thread(|_| file.split.with(|split| *split = Some(id)));
                }
                let (mode, most_bytes) = (access.direction, access.most_bytes(call.arguments));
                call.keep(Part { id, work: Work::File { handle, mode, most_bytes } }.alone(), true);
            }
        }
        code
    }

    /// The operation's id, if its beginning was recorded.
    fn begin(self, offset: Option<Position>, is_collective: bool) -> Option<RequestId> {
        let (arguments, id) = (self.call.arguments, new_id());
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        let beginning = IoEvent::OperationBegin {
            handle: self.file.id,
            mode: self.access.direction,
            flags: flag(self.access.status.is_none(), io::operation::NON_BLOCKING)
                | flag(is_collective, io::operation::COLLECTIVE),
            bytes: self.access.most_bytes(arguments),
            id,
            offset: offset.map_or(io::UNKNOWN_OFFSET, |it| arguments.word(it) as u64),
        };
        announce(self.call, beginning).then_some(id)
    }

    fn end_split(self) -> c_int {
        let code = self.call.invocation.forward();
        if let Some(id) = with_thread(|_| self.file.split.with(Option::take)).flatten() {
            self.complete(id, code);
        }
        code
    }

    /// One that has failed has moved no bytes, as far as is known.
    fn complete(self, id: RequestId, code: c_int) {
        let arguments = self.call.arguments;
        let bytes = self.access.status.filter(|_| code == SUCCESS).map_or(0, |position| {
            // SAFETY: the call has filled it. If the program ignores it, it is the wrapper's own.
            let status = unsafe { Status::new(arguments.word(position) as *const u8) };
            arguments.library.bytes_in(status).min(self.access.most_bytes(arguments))
        });
        let (handle, mode) = (self.file.id, self.access.direction);
        announce(self.call, IoEvent::OperationComplete { handle, mode, bytes, id });
    }
}
