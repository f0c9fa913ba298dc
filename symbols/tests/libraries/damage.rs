//! Damaged symbol tables and debug information cost names, and nothing more.

use object::{Object, ObjectSection};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tactus_symbols::{CodeAddress, Function};

use crate::library::Library;

#[test]
fn every_function_still_gets_a_name() {
    for command in ["gcc -O2 -g -flto", "clang -O2 -g", "gcc -O2 -g -gz"] {
        let library = Library::build(&format!("{command} one.c two.c"));
        let sound = std::fs::read(library.path("lib.so")).unwrap();
        // From here on, the loader reads nothing.
        let elf = object::read::elf::ElfFile64::<object::NativeEndian>::parse(&*sound).unwrap();
        let unloaded = elf.section_by_name(".comment").unwrap().file_range().unwrap().0 as usize;
        let byte = prop_oneof![Just(0), Just(0xff), any::<u8>()];
        let changes = prop::collection::vec((unloaded..sound.len(), byte), 1..40);
        let config = Config {
            cases: 200,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        };
        let outcome = TestRunner::new(config).run(&changes, |changes| {
            let mut damaged = sound.clone();
            for (offset, byte) in changes {
                damaged[offset] = byte;
            }
            let file = tempfile::NamedTempFile::new_in(&library.folder).unwrap();
            std::fs::write(&file, damaged).unwrap();
            let loaded = library.load_from(file.path());
            for address in loaded.addresses("") {
                let function = Function::containing(address).unwrap();
                prop_assert!(function.range().contains(&address));
                prop_assert!(!function.describe().name.is_empty());
                let line = CodeAddress::new(address).unwrap().line();
                prop_assert!(line.is_none_or(|line| line.line > 0));
            }
            Ok(())
        });
        outcome.unwrap();
    }
}
