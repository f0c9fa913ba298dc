//! Loading the plugins that the user listed.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

use tactus_sdk::abi::extension::{Extension, SubstrateEntry};
use tactus_sdk::abi::substrate::{
    Callbacks, Entry, EventCallback, NUM_EVENTS, PluginInfo, VERSION, entry_symbol, event, mode,
};

use super::callbacks::CALLBACKS;
use crate::messages::{pass_on_warning, plugins_warnings};
use crate::metrics::Library;
use crate::{settings, warn_job};

static LOADED: OnceLock<Loaded> = OnceLock::new();
static STAND_IN: OnceLock<Entry> = OnceLock::new();

struct Loaded {
    plugins: Vec<Plugin>,
    /// The names of those that the user has been warned of.
    refused: Vec<String>,
}

pub(super) struct Plugin {
    pub name: String,
    pub info: PluginInfo,
    pub extension: Option<Extension>,
    events: [AtomicPtr<c_void>; NUM_EVENTS],
    is_dismissed: AtomicBool,
}

impl Plugin {
    fn open(name: &str) -> Result<Self, String> {
        let file = format!("libscorep_substrate_{name}.so");
        let library = Library::open(&file).map_err(|cause| format!("cannot be loaded: {cause}"))?;
        let symbol = entry_symbol(name);
        // SAFETY: the interface gives the symbol this type.
        let info = unsafe {
            let entry = library.function::<Entry>(&symbol);
            let entry = entry.ok_or(format!("lacks the function {symbol} in {file}"))?;
            STAND_IN.get().unwrap_or(&entry)()
        };
        if info.plugin_version > VERSION {
            let version = info.plugin_version;
            return Err(format!(
                "was built for version {version} of the interface, and the newest known is {VERSION}"
            ));
        }
        // SAFETY: our header gives the symbol this type.
        let extension = unsafe {
            let entry = library.function::<SubstrateEntry>(&Extension::symbol(name));
            entry.map(|entry| Extension::new(entry, pass_on_warning))
        };
        // SAFETY: this is the first call, as the interface has it.
        if let Some(code) = info.init.map(|init| unsafe { init() }).filter(|&code| code != 0) {
            return Err(format!("failed to start: its init returned {code}"));
        }
        Ok(Self {
            name: name.into(),
            info,
            extension,
            events: [const { AtomicPtr::new(ptr::null_mut()) }; NUM_EVENTS],
            is_dismissed: false.into(),
        })
    }

    fn offer_callbacks(&self) {
        // The first version's table ended before the two functions for the manifest.
        let unknown = if self.info.plugin_version == 1 { 2 * size_of::<usize>() } else { 0 };
        if let Some(set) = self.info.set_callbacks {
            // SAFETY: the table is at least that large, and lasts.
            unsafe { set(&CALLBACKS, size_of::<Callbacks>() - unknown) };
        }
    }

    fn ask_for_table(&self, mode: u32) -> Vec<EventCallback> {
        let Some(ask) = self.info.get_event_functions else { return Vec::new() };
        let mut table = ptr::null_mut();
        // SAFETY: the pointer is valid.
        match unsafe { ask(mode, &mut table) } as usize {
            0 => Vec::new(),
            _ if table.is_null() => {
                if mode == mode::RECORDING_ENABLED {
                    complain(&self.name, "gave a null table of events; it gets none");
                }
                Vec::new()
            }
            // SAFETY: the plugin says that the table is this long.
            length => unsafe { std::slice::from_raw_parts(table, length) }.to_vec(),
        }
    }

    fn take_events(&self) {
        const LENGTH_IN_6_AND_7: usize = 79;
        let mut table = self.ask_for_table(mode::RECORDING_ENABLED);
        if table.len() == LENGTH_IN_6_AND_7 {
            table.swap(event::IO_TRY_LOCK as usize, event::IO_RELEASE_LOCK as usize);
        }
        if table.iter().skip(NUM_EVENTS).any(Option::is_some) {
            complain(&self.name, "asks for events of a newer interface; it gets only the others");
        }
        for (slot, function) in self.events.iter().zip(table) {
            slot.store(function.map_or(ptr::null_mut(), |it| it as *mut c_void), Relaxed);
        }
    }

    /// Its function for an event.
    #[inline(always)]
    pub fn listener(&self, event: u32) -> Option<NonNull<c_void>> {
        NonNull::new(self.events[event as usize].load(Relaxed))
    }

    pub fn hears_visits(&self) -> bool {
        [event::ENTER_REGION, event::EXIT_REGION].iter().any(|&it| self.listener(it).is_some())
    }

    /// Whether any thread but the one that ends the measurement may be in its code.
    pub fn follows_the_run(&self) -> bool {
        (0..NUM_EVENTS as u32).any(|event| self.listener(event).is_some())
            || self.info.create_location.is_some()
            || self.info.new_definition_handle.is_some()
    }

    /// Its extension, if that takes the place of `write_data`.
    pub fn writer(&self) -> Option<Extension> {
        self.extension.filter(Extension::has_write)
    }

    pub fn requires(&self, flag: u32) -> bool {
        // SAFETY: it takes any flag of the interface.
        self.info.get_requirement.is_some_and(|ask| unsafe { ask(flag) })
    }

    /// It is not called again.
    pub fn dismiss(&self) {
        self.is_dismissed.store(true, Relaxed);
        self.events.iter().for_each(|slot| slot.store(ptr::null_mut(), Relaxed));
    }
}

/// Has the one substrate plugin of this process give its functions through `entry`, so that a tool can
/// watch its calls.
pub fn stand_in_for_substrate(entry: Entry) {
    STAND_IN.get_or_init(|| entry);
}

/// Tells the user what is the matter with a plugin.
pub(super) fn complain(name: &str, what: &str) {
    warn_job(&format!("{}: {name} {what}", settings::SUBSTRATE_PLUGINS.declaration.name));
}

/// Starts the plugins, up to the point where they have named their events.
pub(super) fn load() {
    let (list, separators) =
        (settings::SUBSTRATE_PLUGINS.read(), settings::SUBSTRATE_PLUGINS_SEP.read());
    let names: Vec<_> = list.split(|c| separators.contains(c)).map(str::trim).collect();
    let mut loaded = Loaded { plugins: Vec::new(), refused: Vec::new() };
    for (position, &name) in names.iter().enumerate() {
        if name.is_empty() || names[..position].contains(&name) {
            continue;
        }
        let warnings = plugins_warnings();
        match Plugin::open(name) {
            Ok(plugin) => loaded.plugins.push(plugin),
            Err(problem) => {
                // One that has given its own reason needs no second warning.
                if plugins_warnings() == warnings {
                    complain(name, &format!("{problem}; measuring without it"));
                }
                loaded.refused.push(name.into());
            }
        }
    }
    LOADED.get_or_init(|| loaded);
    active().for_each(Plugin::offer_callbacks);
    active().for_each(Plugin::take_events);
    // Recording is never switched off, but a plugin may count on being asked.
    active().for_each(|plugin| drop(plugin.ask_for_table(mode::RECORDING_DISABLED)));
}

/// All that have started, in the order of their ids.
#[inline(always)]
pub(super) fn all() -> &'static [Plugin] {
    LOADED.get().map_or(&[], |loaded| &loaded.plugins)
}

pub(super) fn active() -> impl Iterator<Item = &'static Plugin> {
    all().iter().filter(|plugin| !plugin.is_dismissed.load(Relaxed))
}

pub(super) fn refused() -> &'static [String] {
    LOADED.get().map_or(&[], |loaded| &loaded.refused)
}

/// Calls a management function of each plugin that has it: `tell!(finalize())`.
macro_rules! tell {
    ($function:ident $arguments:tt) => {
        $crate::foreign::plugin::tell!($crate::foreign::plugin::active() => $function $arguments)
    };
    ($plugins:expr => $function:ident($($argument:expr),*)) => {
        for plugin in $plugins {
            if let Some(function) = plugin.info.$function {
                // SAFETY: its arguments are handles and locations of ours, which last.
                unsafe { function($($argument),*) };
            }
        }
    };
}
pub(super) use tell;

/// Calls each plugin's function for an event. The arguments' types must be those of the header.
macro_rules! emit {
    ($event:ident, $place:expr, $time:expr $(, $argument:expr => $c_type:ty)* $(,)?) => {
        for plugin in $crate::foreign::plugin::all() {
            if let Some(function) = plugin.listener(tactus_sdk::abi::substrate::event::$event) {
                type Function = unsafe extern "C" fn(*const std::ffi::c_void, u64 $(, $c_type)*);
                // SAFETY: this is the event's type. Older versions only lack the last arguments.
                let function: Function = unsafe { std::mem::transmute(function) };
                // SAFETY: what the arguments point to outlasts the call.
                unsafe { function($place.pointer(), $time $(, $argument)*) };
            }
        }
    };
}
pub(super) use emit;
