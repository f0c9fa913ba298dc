//! The headers agree with the Rust types, with Score-P's figures, and with the sheets on those.

mod figures;
mod rust_types;
mod sheets;

use std::fmt::Display;
use std::io::Write;
use std::process::{Command, Stdio};

const HEADERS: [&str; 10] = [
    "scorep/SCOREP_MetricPlugins.h",
    "scorep/SCOREP_MetricTypes.h",
    "scorep/SCOREP_PublicHandles.h",
    "scorep/SCOREP_PublicTypes.h",
    "scorep/SCOREP_SubstrateEvents.h",
    "scorep/SCOREP_SubstratePlugins.h",
    "tactus/definitions.h",
    "tactus/events.h",
    "tactus/extension.h",
    "tactus/host.h",
];

const C: [&str; 3] = ["cc", "-xc", "-std=c99"];
const CXX: [&str; 3] = ["c++", "-xc++", "-std=c++11"];

/// The error is what the compiler said.
fn compile([compiler, options @ ..]: [&str; 3], source: &str) -> Result<(), String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(source.as_bytes()).unwrap();
    let output = Command::new(compiler)
        .args(options)
        .args(["-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"])
        .arg(concat!("-I", env!("CARGO_MANIFEST_DIR"), "/include"))
        .arg(file.path())
        .stdin(Stdio::null())
        .output()
        .expect("the compiler runs");
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into())
    }
}

/// Lines of C, each of which compiles only if something is true of the headers.
#[derive(Default)]
struct Claims(Vec<String>);

impl Claims {
    fn equal(&mut self, expression: impl Display, value: impl Display) {
        let name = format!("claim_{}", self.0.len());
        self.0.push(format!("typedef char {name}[({expression}) == ({value}) ? 1 : -1];"));
    }

    fn size(&mut self, c_type: &str, size: impl Display) {
        self.equal(format!("sizeof({c_type})"), size);
    }

    fn offset(&mut self, c_type: &str, field: &str, offset: impl Display) {
        self.equal(format!("offsetof({c_type}, {field})"), offset);
    }

    fn verdict(&self, language: [&str; 3]) -> Result<(), String> {
        let includes = HEADERS.map(|header| format!("#include <{header}>\n")).concat();
        compile(language, &(includes + &self.0.join("\n") + "\n"))
    }

    #[track_caller]
    fn assert(&self) {
        for language in [C, CXX] {
            self.verdict(language).unwrap_or_else(|errors| panic!("{errors}"));
        }
    }
}

#[test]
fn a_false_claim_is_caught() {
    let mut claims = Claims::default();
    claims.size("SCOREP_MetricTimeValuePair", 17);
    assert!(claims.verdict(C).unwrap_err().contains("claim_0"));
}

#[test]
fn each_header_stands_alone_and_can_be_included_twice() {
    for include in HEADERS.map(|header| format!("#include <{header}>\n")) {
        assert_eq!(compile(C, &include.repeat(2)), Ok(()));
        assert_eq!(compile(CXX, &include), Ok(()));
        assert_eq!(compile(CXX, &format!("extern \"C\" {{\n{include}}}\n")), Ok(()));
    }
}

#[test]
fn entry_macros_paste_the_name_and_give_c_linkage() {
    let source = "#define meter expanded
        SCOREP_METRIC_PLUGIN_ENTRY(meter);
        SCOREP_SUBSTRATE_PLUGIN_ENTRY(meter);
        TACTUS_METRIC_EXTENSION_ENTRY(meter);
        TACTUS_SUBSTRATE_EXTENSION_ENTRY(meter);
        SCOREP_Metric_Plugin_Info (*a)(void) = SCOREP_MetricPlugin_meter_get_info;
        SCOREP_SubstratePluginInfo (*b)(void) = SCOREP_SubstratePlugin_meter_get_info;
        const TACTUS_MetricExtension* (*c)(void) = TACTUS_MetricPlugin_meter_get_extension;
        const TACTUS_SubstrateExtension* (*d)(void) = TACTUS_SubstratePlugin_meter_get_extension;
        #ifdef __cplusplus
        extern \"C\" SCOREP_Metric_Plugin_Info SCOREP_MetricPlugin_meter_get_info(void);
        extern \"C\" SCOREP_SubstratePluginInfo SCOREP_SubstratePlugin_meter_get_info(void);
        #endif
        int lacks(const TACTUS_CallPath* paths) {
            return !TACTUS_HAS(TACTUS_CallPath, TACTUS_AT(TACTUS_CallPath, paths, 1), counters);
        }";
    Claims(vec![source.into()]).assert();
}
