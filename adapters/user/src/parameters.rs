//! Parameters, and the texts that are their values.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tactus_core::arch::StackPointer;
use tactus_core::definitions::user::{OTHER_VALUES, define_parameter, define_text};
use tactus_core::with_thread;
use tactus_sdk::user::{Parameter, ParameterId, ParameterKind, ParameterValue, TextId};

use crate::names::Names;
use crate::{defining, lossy};

/// The memory for one parameter's texts, which traces and plugins refer to.
const ROOM_FOR_TEXTS: usize = 16 << 20;
/// What a text takes besides its two copies.
const PER_TEXT: usize = 160;

/// For each [`ParameterKind`].
static BY_NAME: [Names<UserParameter>; 3] = [const { Names::new() }; 3];

/// What a handle points to.
pub(crate) struct UserParameter {
    id: ParameterId,
    kind: ParameterKind,
    name: String,
    most_values: u64,
    texts: Names<TextId>,
    room_taken: AtomicUsize,
    /// Stands for the texts that found no room.
    other_texts: OnceLock<TextId>,
}

/// A value as the program gives it.
#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Signed(i64),
    Unsigned(u64),
    Text(&'a [u8]),
}

impl Value<'_> {
    fn kind(self) -> ParameterKind {
        match self {
            Self::Signed(_) => ParameterKind::Signed,
            Self::Unsigned(_) => ParameterKind::Unsigned,
            Self::Text(_) => ParameterKind::Text,
        }
    }
}

impl UserParameter {
    /// The one with this name and the type of this value.
    #[cold]
    pub fn named(name: &[u8], like: Value) -> Option<&'static Self> {
        let kind = like.kind();
        defining(|setup| {
            BY_NAME[kind as usize].get_or_define(name, || Self {
                id: define_parameter(Parameter { name: lossy(name), kind }),
                kind,
                name: lossy(name),
                most_values: setup.most_values,
                texts: Names::new(),
                room_taken: 0.into(),
                other_texts: OnceLock::new(),
            })
        })
    }

    pub fn set(&self, value: Value, from: StackPointer) {
        if value.kind() != self.kind {
            return warn_once!(
                "the parameter {:?} gets values of two types through one handle; only those of the first are recorded",
                self.name
            );
        }
        with_thread(|thread| {
            let value = match value {
                _ if thread.is_paused() => return,
                Value::Signed(number) => ParameterValue::Signed(number),
                Value::Unsigned(number) => ParameterValue::Unsigned(number),
                Value::Text(text) => ParameterValue::Text(self.text(text)),
            };
            thread.set_parameter(self.id, value, self.most_values, from.address());
        });
    }

    fn text(&self, text: &[u8]) -> TextId {
        if let Some(&known) = self.texts.get(text) {
            return known;
        }
        let size = 2 * text.len() + PER_TEXT;
        if self.room_taken.load(Relaxed) + size > ROOM_FOR_TEXTS {
            return *self.other_texts.get_or_init(|| {
                let (name, mebibytes) = (&self.name, ROOM_FOR_TEXTS >> 20);
                tactus_core::warn_job(&format!("the values of the parameter {name:?} have filled {mebibytes} MiB; further ones are recorded as {OTHER_VALUES}"));
                define_text(OTHER_VALUES.into())
            });
        }
        *self.texts.get_or_define(text, || {
            self.room_taken.fetch_add(size, Relaxed);
            define_text(lossy(text))
        })
    }
}
