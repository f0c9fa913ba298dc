//! Exported plugins, driven through their C entry functions.

mod extension;
mod metric;
mod substrate;

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

unsafe extern "C" fn warn(message: *const c_char) {
    // SAFETY: the plugin passes a string.
    WARNINGS.lock().unwrap().push(unsafe { CStr::from_ptr(message) }.to_str().unwrap().into());
}

/// What one plugin has said, without its name.
fn warnings(plugin: &str) -> Vec<String> {
    let start = format!(" plugin {plugin}: ");
    let all = WARNINGS.lock().unwrap();
    all.iter().filter_map(|line| Some(line.split_once(&start)?.1.to_owned())).collect()
}
