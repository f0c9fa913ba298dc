//! The reader of such a plugin.

use std::ffi::c_char;
use std::sync::{Arc, Mutex, PoisonError};

use tactus_sdk::Failure;
use tactus_sdk::abi::extension::MetricExtension;
use tactus_sdk::abi::metric::PluginInfo;
use tactus_sdk::metric::{Metric, Reader, Sample};

use super::Explained;

/// Metrics are read last first, as Score-P does.
pub(super) struct Counters {
    pub info: &'static PluginInfo,
    pub extension: Option<MetricExtension>,
    pub names: Arc<Mutex<Vec<(String, usize)>>>,
    pub ids: Vec<i32>,
}

impl Reader for Counters {
    fn add(&mut self, metric: &Metric) -> Result<(), Failure> {
        let names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        let name =
            names.iter().find(|(name, _)| *name == metric.name).map(|(_, it)| *it as *mut c_char);
        drop(names);
        // SAFETY: it is the pointer that the plugin gave.
        match self.info.add_counter.zip(name).map(|(add, name)| unsafe { add(name) }) {
            Some(id @ 0..) => self.ids.push(id),
            _ if self.extension.is_some() => return Err(Explained.into()),
            _ => return Err(format!("the plugin could not add the counter {}", metric.name).into()),
        }
        Ok(())
    }

    fn read(&mut self, values: &mut [u64]) {
        let Some(read) = self.info.get_current_value else { return };
        /// Out of line, so that reading one counter saves no registers for the loop.
        #[inline(never)]
        fn read_all(values: &mut [u64], ids: &[i32], read: impl Fn(i32) -> u64) {
            values.iter_mut().zip(ids).rev().for_each(|(value, &id)| *value = read(id));
        }
        // SAFETY: the plugin gave the ids on this thread.
        let read = move |id| unsafe { read(id) };
        match (values, &self.ids[..]) {
            ([value], &[id]) => *value = read(id),
            (values, ids) => read_all(values, ids, read),
        }
    }

    fn read_optional(&mut self, values: &mut [Option<u64>]) {
        let Some(read) = self.info.get_optional_value else { return };
        for (answer, &id) in values.iter_mut().zip(&self.ids).rev() {
            let mut value = 0;
            // SAFETY: the plugin gave this id.
            *answer = unsafe { read(id, &mut value) }.then_some(value);
        }
    }

    fn is_scaled(&self, index: usize) -> bool {
        self.extension.is_some_and(|extension| extension.is_scaled(self.ids[index]))
    }

    fn take_samples(&mut self, index: usize) -> Vec<Sample> {
        let mut list = std::ptr::null_mut();
        // SAFETY: the plugin gave this id, and leaves null or so many samples in a block of `malloc`.
        unsafe {
            let count = self.info.get_all_values.map_or(0, |take| take(self.ids[index], &mut list));
            let samples = (!list.is_null())
                .then(|| std::slice::from_raw_parts(list, count as usize).to_vec());
            libc::free(list.cast());
            samples.unwrap_or_default()
        }
    }
}
