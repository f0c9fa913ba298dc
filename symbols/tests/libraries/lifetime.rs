//! Files come, go and change while a program runs.

use tactus_symbols::{CodeAddress, Function};

use crate::library::Library;

#[test]
fn finds_the_main_program_and_nothing_on_the_heap() {
    let here =
        Function::containing(finds_the_main_program_and_nothing_on_the_heap as *const () as usize);
    let here = here.unwrap();
    assert_eq!(here.module().path(), std::env::current_exe().unwrap());
    assert!(here.describe().name.contains("nothing_on_the_heap"));
    let heap = Box::new(0);
    assert!(Function::containing(&raw const *heap as usize).is_none());
    assert!(CodeAddress::new(0).is_none());
}

#[test]
fn describes_a_library_that_is_unloaded_and_deleted() {
    let library = Library::build("gcc -g two.c");
    let shadow = library.load().function("shadow");
    let open = std::fs::read_dir("/proc/self/fd").unwrap().flat_map(|fd| fd?.path().read_link());
    assert!(!open.into_iter().any(|file| file == library.path("lib.so")));
    library.shell("rm lib.so");
    assert_eq!(shadow.describe().begin_line, Some(9));
}

#[test]
fn survives_a_library_that_is_truncated_once_unloaded() {
    let library = Library::build("gcc -g two.c");
    let shadow = library.load().function("shadow");
    library.shell(": > lib.so");
    let description = shadow.describe();
    assert_eq!((description.name.as_str(), description.begin_line), ("shadow", None));
}

#[test]
fn a_reloaded_library_keeps_its_origins_and_another_gets_its_own() {
    let (one, two) = (Library::build("gcc one.c"), Library::build("gcc two.c"));
    let first = one.load().function("twin");
    let other = two.load().function("twin");
    assert_eq!(one.load().function("twin").origin(), first.origin());
    assert_ne!(other.origin(), first.origin());
    assert_eq!(other.module().path(), two.path("lib.so"));
}

#[test]
fn follows_a_file_whose_name_no_longer_leads_to_it() {
    let library = Library::build("gcc -g two.c");
    let loaded = library.load();
    library.shell("mv lib.so 'old one.so' && gcc -g -shared -fPIC one.c -o lib.so");
    assert_eq!(loaded.summaries("twin"), ["twin twin two.c:4-7"]);
}

#[test]
fn never_takes_names_from_a_rebuilt_file() {
    let library = Library::build("gcc -g two.c");
    let loaded = library.load();
    library.shell("rm lib.so && gcc -g -Dtwin=wrong -shared -fPIC two.c -o lib.so");
    assert!(loaded.function("twin").describe().name.starts_with("lib.so+0x"));
}
