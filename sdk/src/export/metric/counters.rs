//! One reader, for a host that asks for its metrics one by one.

use std::mem;

use crate::Failure;
use crate::metric::{Metric, Reader, Sample};

/// The metrics of one reader. An `index` is one that [`Counters::add`] gave.
#[derive(Default)]
pub(super) struct Counters {
    /// None once it is dropped.
    reader: Option<Box<dyn Reader>>,
    names: Vec<String>,
    values: Vec<u64>,
    optional_values: Vec<Option<u64>>,
    /// Whether the host has yet to fetch the value of the latest read. It fetches each once per
    /// event, so asking again means a new event, in whichever order it goes.
    is_unfetched: Vec<bool>,
    /// What the reader still had when its thread ended.
    left_over: Vec<Vec<Sample>>,
}

impl Counters {
    pub fn new(reader: Box<dyn Reader>) -> Self {
        Self { reader: Some(reader), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn add(&mut self, metric: &Metric) -> Result<usize, Failure> {
        if let Some(index) = self.names.iter().position(|name| *name == metric.name) {
            return Ok(index);
        }
        self.reader.as_mut().ok_or("the thread is ending")?.add(metric)?;
        self.names.push(metric.name.clone());
        self.values.push(0);
        self.optional_values.push(None);
        self.is_unfetched = vec![false; self.len()];
        Ok(self.len() - 1)
    }

    /// Whether a read is due before this value is handed out.
    #[inline]
    fn fetch(&mut self, index: usize) -> bool {
        let is_new_event = !self.is_unfetched[index];
        if is_new_event {
            self.is_unfetched.fill(true);
        }
        self.is_unfetched[index] = false;
        is_new_event
    }

    #[inline]
    pub fn current(&mut self, index: usize) -> u64 {
        if let (true, Some(reader)) = (self.fetch(index), &mut self.reader) {
            reader.read(&mut self.values);
        }
        self.values[index]
    }

    pub fn last(&self, index: usize) -> u64 {
        self.values[index]
    }

    pub fn optional(&mut self, index: usize) -> Option<u64> {
        if let (true, Some(reader)) = (self.fetch(index), &mut self.reader) {
            reader.read_optional(&mut self.optional_values);
        }
        self.optional_values[index].take()
    }

    pub fn take_samples(&mut self, index: usize) -> Vec<Sample> {
        match &mut self.reader {
            Some(reader) => reader.take_samples(index),
            None => self.left_over.get_mut(index).map(mem::take).unwrap_or_default(),
        }
    }

    pub fn is_scaled(&self, index: usize) -> bool {
        self.reader.as_ref().is_some_and(|reader| reader.is_scaled(index))
    }

    /// Keeps the samples, which the host asks for only at the program's end.
    pub fn save_samples(&mut self) {
        self.left_over = (0..self.len()).map(|index| self.take_samples(index)).collect();
    }

    pub fn drop_reader(&mut self) {
        drop(self.reader.take());
    }
}
