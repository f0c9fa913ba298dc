//! Parameters and metrics. Both belong to the innermost visit.

use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::AtomicI64;

use crate::library::{c_string, library};

/// Tells apart a region's visits in the profile, by an `i64`, a `u64` or a `str`. For a `static`.
#[derive(Debug)]
pub struct Parameter<T: ?Sized> {
    name: &'static str,
    handle: AtomicI64,
    values: PhantomData<fn(&T)>,
}

impl<T: ?Sized> Parameter<T> {
    /// It is defined at its first use.
    pub const fn new(name: &'static str) -> Self {
        Self { name, handle: AtomicI64::new(-1), values: PhantomData }
    }
}

impl Parameter<i64> {
    /// Gives the innermost visit this value.
    pub fn set(&self, value: i64) {
        let (handle, name) = (self.handle.as_ptr(), self.name);
        // SAFETY: only the library writes the handle, and the string comes with its length.
        library().inspect(|it| unsafe {
            (it.signed_parameter)(handle, name.as_ptr(), &value, name.len())
        });
    }
}

impl Parameter<u64> {
    /// Gives the innermost visit this value.
    pub fn set(&self, value: u64) {
        let (handle, name) = (self.handle.as_ptr(), self.name);
        // SAFETY: only the library writes the handle, and the string comes with its length.
        library().inspect(|it| unsafe {
            (it.unsigned_parameter)(handle, name.as_ptr(), &value, name.len())
        });
    }
}

impl Parameter<str> {
    /// Gives the innermost visit this value.
    pub fn set(&self, value: &str) {
        let (handle, name) = (self.handle.as_ptr(), self.name);
        // SAFETY: only the library writes the handle, and the strings come with their lengths.
        library().inspect(|it| unsafe {
            (it.text_parameter)(handle, name.as_ptr(), value.as_ptr(), name.len(), value.len())
        });
    }
}

/// A quantity that the profile adds up for each call path. For a `static`.
#[derive(Debug)]
pub struct Metric<T> {
    name: &'static str,
    unit: &'static str,
    handle: OnceLock<u32>,
    values: PhantomData<fn(T)>,
}

/// The types of a [`Metric`]: `i64`, `u64` and `f64`.
pub trait MetricValue: Into<sealed::Number> {}

impl MetricValue for i64 {}
impl MetricValue for u64 {}
impl MetricValue for f64 {}

mod sealed {
    #[derive(Clone, Copy)]
    pub enum Number {
        Signed(i64),
        Unsigned(u64),
        Double(f64),
    }

    macro_rules! from {
        ($($type:ty => $variant:ident),*) => {
            $(impl From<$type> for Number {
                fn from(value: $type) -> Self {
                    Self::$variant(value)
                }
            })*
        };
    }
    from!(i64 => Signed, u64 => Unsigned, f64 => Double);
}

impl<T: MetricValue> Metric<T> {
    /// It is defined at its first use.
    pub const fn new(name: &'static str, unit: &'static str) -> Self {
        Self { name, unit, handle: OnceLock::new(), values: PhantomData }
    }

    /// Gives the innermost visit a value.
    pub fn add(&self, value: T) {
        let Some(library) = library() else { return };
        let handle = |value_type| {
            *self.handle.get_or_init(|| {
                let (name, unit, mut handle) = (c_string(self.name), c_string(self.unit), 0);
                // SAFETY: the strings outlive the call.
                unsafe {
                    (library.init_metric)(&mut handle, name.as_ptr(), unit.as_ptr(), value_type, 0)
                };
                handle
            })
        };
        match value.into() {
            sealed::Number::Signed(value) => (library.signed_metric)(handle(0), value),
            sealed::Number::Unsigned(value) => (library.unsigned_metric)(handle(1), value),
            sealed::Number::Double(value) => (library.double_metric)(handle(2), value),
        }
    }
}
