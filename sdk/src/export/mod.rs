//! What the export macros expand to. Nothing here is for direct use.

mod guard;
pub mod metric;
pub mod substrate;

/// Exports a [`MetricPlugin`](crate::metric::MetricPlugin) under a name, for Tactus and Score-P.
///
/// Build the crate as a `cdylib` of the same name. `SCOREP_METRIC_PLUGINS=<name>` then loads
/// `lib<name>.so`, and `SCOREP_METRIC_<NAME>` lists the metrics. See the [crate's example](crate).
///
/// An error leaves out what it is about: a word of the list, a metric, a thread, or from `start`
/// the whole plugin. A panic switches the plugin off. Each gives one message, and the program goes
/// on. Do not build with `panic = "abort"`.
///
/// The C interface asks for the schedule before it gives the clock. So a plugin that reads the
/// clock in `start` gets 0, is finished and dropped, and is started again with the real one.
#[macro_export]
macro_rules! export_metric_plugin {
    ($name:ident, $plugin:ty $(,)?) => {
        const _: () = {
            use $crate::export::metric as __export;

            struct __Library;

            impl __export::Library for __Library {
                fn state() -> &'static __export::State {
                    static STATE: __export::State = __export::State::new(
                        concat!("metric plugin ", stringify!($name)),
                        $crate::metric::start_boxed::<$plugin>,
                    );
                    &STATE
                }
            }

            #[unsafe(export_name = concat!("SCOREP_MetricPlugin_", stringify!($name), "_get_info"))]
            extern "C" fn __info() -> $crate::abi::metric::PluginInfo {
                __export::info::<__Library>()
            }

            #[unsafe(export_name = concat!("TACTUS_MetricPlugin_", stringify!($name), "_get_extension"))]
            extern "C" fn __extension() -> *const $crate::abi::extension::MetricTable {
                __export::extension::<__Library>()
            }
        };
    };
}

/// Exports a [`Substrate`](crate::Substrate) under a name, for Tactus and Score-P.
///
/// The second argument is a function or closure that gives the substrate, or a `Result` of it. It
/// runs before `main`. Build the crate as a `cdylib` named `scorep_substrate_<name>`;
/// `SCOREP_SUBSTRATE_PLUGINS=<name>` then loads it. See the [crate's example](crate).
///
/// A panic switches the plugin off with one message, and the program goes on. If that happens on
/// any rank, no rank's `write` is called, since it would wait for the others. Do not build with
/// `panic = "abort"`. The substrate is never dropped, because threads may run until the very end.
///
/// Score-P offers no snapshots and no clock, so there a call for either switches the plugin off.
/// It gives no samples or steps either, and of the definitions only regions, parameters and user
/// metrics.
#[macro_export]
macro_rules! export_substrate_plugin {
    ($name:ident, $constructor:expr $(,)?) => {
        const _: () = {
            use $crate::export::substrate as __export;

            struct __Library;

            impl __export::Library for __Library {
                #[inline]
                fn state() -> &'static __export::State {
                    static __STATE: __export::State = __export::State::new(
                        concat!("substrate plugin ", stringify!($name)),
                        || __export::construct($constructor),
                    );
                    &__STATE
                }
            }

            #[unsafe(export_name = concat!("SCOREP_SubstratePlugin_", stringify!($name), "_get_info"))]
            extern "C" fn __info() -> $crate::abi::substrate::PluginInfo {
                __export::info::<__Library>()
            }

            #[unsafe(export_name = concat!("TACTUS_SubstratePlugin_", stringify!($name), "_get_extension"))]
            extern "C" fn __extension() -> *const $crate::abi::extension::SubstrateTable {
                __export::extension::<__Library>()
            }
        };
    };
}
