//! Tasks. The runtime gets a body of ours, and the task's data with a header before it.
//!
//! A task has a copy function only if the program gave one: the runtime treats such tasks otherwise,
//! when they are cancelled and in what it puts on the stack.

use std::alloc::{Layout, alloc, dealloc};
use std::mem::{MaybeUninit, transmute};
use std::ptr::copy_nonoverlapping;

use tactus_core::{unrecorded, with_thread};
use tactus_sdk::RegionId;
use tactus_sdk::threads::Task;

use super::{Body, Intercepted};
use crate::constructs::{Anchor, Construct, Site};
use crate::groups::Group;

const UNTIED: u32 = 1;
const NO_GROUP: u32 = 1 << 11;
const REDUCTION: u32 = 1 << 12;
const DETACHED: u32 = 1 << 13;

type CopyFunction = unsafe extern "C-unwind" fn(to: usize, from: usize);

#[repr(C)]
struct Header {
    /// Stands in for the start of the data, which the runtime uses: it writes a detached task's event
    /// to the first word and a taskloop's bounds to the first two, and reads the third for reductions.
    start: [usize; 3],
    about: About,
}

#[derive(Clone, Copy)]
struct About {
    body: Body,
    /// Of the data, from the header.
    offset: usize,
    /// The program's copy function and its source, until the copy has been made.
    pending_copy: Option<(CopyFunction, usize)>,
    /// How many words of `start` the runtime writes.
    written_words: u32,
    region: RegionId,
    /// None in a taskloop, whose tasks the runtime makes by itself.
    task: Option<Task>,
}

impl Intercepted<'_> {
    /// # Safety
    /// It is a call of `GOMP_task`.
    pub(super) unsafe fn task(&mut self) -> usize {
        let flags = self.argument(6) as u32;
        let creation =
            if flags & UNTIED == 0 { Construct::CreateTask } else { Construct::CreateUntiedTask };
        let words = u32::from(flags & DETACHED != 0);
        // SAFETY: as the caller says.
        unsafe { self.create(creation, flags, words, words) }
    }

    /// # Safety
    /// It is a call of `GOMP_taskloop` or `GOMP_taskloop_ull`.
    pub(super) unsafe fn taskloop(&mut self) -> usize {
        let flags = self.argument(5) as u32;
        let creation =
            if flags & NO_GROUP == 0 { Construct::WaitingTaskloop } else { Construct::Taskloop };
        // SAFETY: as the caller says.
        unsafe { self.create(creation, flags, if flags & REDUCTION == 0 { 0 } else { 3 }, 2) }
    }

    /// # Safety
    /// The first arguments are the body, the data, the copy function, and the size and alignment of
    /// the copy. The data has at least `kept_words`, and the copy `written_words`.
    unsafe fn create(
        &mut self,
        creation: Construct,
        flags: u32,
        kept_words: u32,
        written_words: u32,
    ) -> usize {
        let [body, data, copy, size, alignment] = std::array::from_fn(|it| self.argument(it));
        let mut small = Small(MaybeUninit::uninit());
        let Some((block, offset)) =
            Group::Task.is_on().then(|| Block::new(&mut small, size, alignment)).flatten()
        else {
            return self.forward();
        };
        let site = Site { anchor: Anchor::Body, address: body };
        let Some((region, task)) = Group::Task.record_use(|thread| {
            thread.unwind(self.call.stack_pointer());
            creation.open(thread, site);
            let kind = if flags & UNTIED == 0 { Construct::Task } else { Construct::UntiedTask };
            let is_one = matches!(creation, Construct::CreateTask | Construct::CreateUntiedTask);
            (kind.region(thread, site), is_one.then(|| thread.create_task()))
        }) else {
            return self.forward();
        };
        // SAFETY: the arguments are as the caller says, and the block has room for header and data.
        // The runtime is done with it when the real call returns.
        unsafe {
            let copy = transmute::<usize, Option<CopyFunction>>(copy);
            let about = About {
                body: transmute::<usize, Body>(body),
                offset,
                pending_copy: copy.map(|copy| (copy, data)),
                written_words,
                region,
                task,
            };
            block.start.cast::<Header>().write(Header { start: [0; 3], about });
            copy_words(data, block.start as usize, kept_words);
            if copy.is_none() && size > 0 {
                copy_nonoverlapping(data as *const u8, block.start.add(offset), size);
            }
            self.set_arguments([
                run as *const () as usize,
                block.start as usize,
                copy.map_or(0, |_| copy_with_header as *const () as usize),
                block.layout.size(),
                block.layout.align(),
            ]);
        }
        self.forward_and_close(Group::Task, creation)
    }
}

/// LLVM's runtime has put a taskloop's bounds in the copy's `start` already.
unsafe extern "C-unwind" fn copy_with_header(to: *mut Header, from: *const Header) {
    // SAFETY: `from` is what `create` made, and `to` has the size and alignment that it gave.
    unsafe {
        let mut about = (*from).about;
        let Some((copy, source)) = about.pending_copy.take() else { return };
        // A task's event goes to the source, from where the copy function takes it.
        if about.task.is_some() {
            copy_words(from as usize, source, std::mem::take(&mut about.written_words));
        }
        (&raw mut (*to).about).write(about);
        copy(to as usize + about.offset, source);
    }
}

unsafe extern "C-unwind" fn run(header: *mut Header) {
    // SAFETY: it is what `create` made, or a copy of that.
    let about = unsafe { (*header).about };
    // LLVM's runtime runs an undeferred task on the source, and not on its copy.
    let data = about.pending_copy.map_or(header as usize + about.offset, |(_, source)| source);
    // SAFETY: the runtime would have written them there.
    unsafe { copy_words(header as usize, data, about.written_words) };
    let began = with_thread(|thread| {
        let task = about.task.unwrap_or_else(|| thread.create_task());
        thread.begin_task(task, about.region, true, [0; 2])
    });
    // SAFETY: this is the call that the runtime was asked to make.
    unsafe { (about.body)(data) };
    if began == Some(true) {
        with_thread(|thread| thread.end_task(true));
    }
}

/// # Safety
/// Both addresses have that many words.
unsafe fn copy_words(from: usize, to: usize, count: u32) {
    for index in 0..count as usize {
        // SAFETY: as the caller says.
        unsafe { *(to as *mut usize).add(index) = *(from as *const usize).add(index) };
    }
}

#[repr(align(32))]
struct Small(MaybeUninit<[u8; 256]>);

/// Room for a header and a task's data: on the stack if they fit, and else on our heap.
struct Block {
    start: *mut u8,
    layout: Layout,
    is_on_heap: bool,
}

impl Block {
    /// Also returns the offset of the data. `small` must outlive the block.
    fn new(small: &mut Small, size: usize, alignment: usize) -> Option<(Self, usize)> {
        let data = Layout::from_size_align(size, alignment).ok()?;
        let (layout, offset) = Layout::new::<Header>().extend(data).ok()?;
        let is_on_heap = layout.size() > size_of::<Small>() || alignment > align_of::<Small>();
        // SAFETY: the header makes the size more than 0.
        let allocate = || unsafe { alloc(layout) };
        let start = if is_on_heap { unrecorded(allocate) } else { small.0.as_mut_ptr().cast() };
        (!start.is_null()).then(|| (Self { start, layout, is_on_heap }, offset))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.is_on_heap {
            // SAFETY: `new` allocated it with this layout.
            unrecorded(|| unsafe { dealloc(self.start, self.layout) });
        }
    }
}
