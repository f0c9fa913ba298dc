//! One running event set.

use std::ffi::c_int;
use std::ptr;

use crate::library::{Api, Error};

const NO_SET: c_int = -1;
const CPU_COMPONENT: c_int = 0;

/// What a software-defined event reads as until the program registers it.
const NOT_REGISTERED: i64 = -1;

/// One thread's events of one component. All but `read` need [`Api::set_up`], and that thread.
pub(crate) struct Set {
    api: &'static Api,
    handle: c_int,
    pub component: c_int,
    codes: Vec<c_int>,
    reading: Vec<i64>,
    /// The last that PAPI gave for each event.
    latest: Vec<i64>,
    /// What each count lost when the set was restarted.
    carried: Vec<i64>,
    /// The program has closed PAPI's descriptors, whose numbers may come to mean its own files.
    is_lost: bool,
}

impl Set {
    pub fn new(api: &'static Api, component: c_int) -> Result<Self, Error> {
        let mut handle = NO_SET;
        // SAFETY: The pointer is valid.
        Error::check(unsafe { (api.call.create_set)(&mut handle) })?;
        let (codes, reading, latest, carried) = Default::default();
        Ok(Self { api, handle, component, codes, reading, latest, carried, is_lost: false })
    }

    /// Whether an event can be added to a set of its own.
    pub fn try_out(api: &'static Api, code: c_int) -> Result<(), Error> {
        let mut set = Self::new(api, api.component_of(code))?;
        // SAFETY: It takes numbers.
        let added = Error::check(unsafe { (api.call.add_event)(set.handle, code) });
        set.codes.extend(added.ok().map(|()| code));
        set.close();
        added
    }

    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// Gives the event's position. The others go on counting whether or not it succeeds.
    pub fn add(&mut self, code: c_int) -> Result<usize, Error> {
        if let Some(position) = self.codes.iter().position(|&it| it == code) {
            return Ok(position);
        }
        self.read();
        let before = self.latest.clone();
        let call = &self.api.call;
        // SAFETY: `PAPI_stop` takes null for no values. The rest are numbers.
        let added = unsafe {
            (call.stop)(self.handle, ptr::null_mut());
            let added = Error::check((call.add_event)(self.handle, code)).and_then(|()| {
                Error::check((call.start)(self.handle))
                    .inspect_err(|_| _ = (call.remove_event)(self.handle, code))
            });
            if added.is_err() {
                (call.start)(self.handle);
            }
            added
        };
        if added.is_ok() {
            self.codes.push(code);
            for values in [&mut self.reading, &mut self.latest, &mut self.carried] {
                values.push(0);
            }
        }
        self.read();
        for ((carried, before), now) in self.carried.iter_mut().zip(before).zip(&self.latest) {
            *carried = carried.wrapping_add(before.wrapping_sub(*now));
        }
        added.map(|()| self.codes.len() - 1)
    }

    /// A program that shuts the same PAPI down and starts it again may get our handle.
    #[inline]
    fn is_ours(&self) -> bool {
        // SAFETY: While PAPI is initialised, it checks a handle.
        !self.is_lost
            && self.api.is_usable()
            && unsafe { (self.api.call.count_events)(self.handle) } as usize == self.codes.len()
    }

    /// After a failure the values stay as they were.
    #[inline]
    pub fn read(&mut self) {
        if self.is_empty() || !self.is_ours() {
            return;
        }
        // SAFETY: There is room for as many values as the set has events.
        if unsafe { (self.api.call.read)(self.handle, self.reading.as_mut_ptr()) } == 0 {
            for (latest, &value) in self.latest.iter_mut().zip(&self.reading) {
                if value != NOT_REGISTERED {
                    *latest = value;
                }
            }
        } else {
            self.is_lost = self.component == CPU_COMPONENT;
        }
    }

    /// The bits that PAPI gave.
    #[inline]
    pub fn value(&self, position: usize) -> u64 {
        self.latest[position] as u64
    }

    /// The same for a count, which goes on across restarts.
    #[inline]
    pub fn total(&self, position: usize) -> u64 {
        self.latest[position].wrapping_add(self.carried[position]) as u64
    }

    pub fn close(mut self) {
        if self.is_ours() {
            // SAFETY: As in `add`.
            unsafe {
                (self.api.call.stop)(self.handle, ptr::null_mut());
                (self.api.call.clean_set)(self.handle);
                (self.api.call.destroy_set)(&mut self.handle);
            }
        }
    }
}
