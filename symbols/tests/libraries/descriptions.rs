//! Names, files and lines, however the library was built.

use tactus_symbols::{CodeAddress, FunctionKind};

use crate::library::Library;

const LEAN_CLANG: &str = "-gline-tables-only -fdebug-info-for-profiling";

#[test]
fn c_functions_have_their_names_files_and_lines() {
    for compiler in [
        "gcc -O2 -g1",
        "gcc -O2 -g -gdwarf-4",
        "gcc -O2 -g -gz",
        "gcc -O2 -g1 -flto",
        "gcc -O2 -g -flto -fno-ipa-cp -fno-ipa-sra",
        "gcc -O2 -g -ffunction-sections -Wl,--gc-sections -fuse-ld=gold",
        "gcc -O2 -g -fuse-ld=lld",
        "clang -O2 -g",
        "clang -O2 -gdwarf-4 -gz",
        &format!("clang -O2 {LEAN_CLANG} -flto"),
        &format!("clang -O2 {LEAN_CLANG} -flto=thin -fuse-ld=lld"),
    ] {
        let library = Library::build(&format!("mkdir sub && {compiler} sub/../one.c ./two.c"));
        let loaded = library.load();
        assert_eq!(loaded.summaries("twin"), ["twin twin one.c:6-8", "twin twin two.c:4-6"]);
        let shadows = ["shadow shadow one.c:12-14", "shadow shadow two.c:9-9"];
        assert_eq!(loaded.summaries("shadow"), shadows);
        assert_eq!(loaded.summaries("split"), ["split split one.c:19-29"]);
        for name in ["twin", "shadow"] {
            let [one, other] = &loaded.functions(name)[..] else { panic!("not two of {name}") };
            assert_ne!(one.origin(), other.origin());
        }
    }
}

#[test]
fn aliases_get_the_name_that_users_know() {
    let library = Library::build("gcc -g one.c");
    for alias in ["use_", "__use_alias", "a_weak_alias"] {
        assert_eq!(library.load().summaries(alias), ["use_ use_ one.c:36-36"]);
    }
}

#[test]
fn parts_belong_to_their_function() {
    for flags in ["", "-g", "-flto", "-fvisibility=hidden", "-fvisibility=hidden -fuse-ld=lld"] {
        let library = Library::build(&format!("gcc -O2 {flags} one.c two.c"));
        let loaded = library.load();
        let (whole, part) = (loaded.function("split"), loaded.function("split.part"));
        assert_eq!((whole.kind(), part.kind()), (FunctionKind::Whole, FunctionKind::Part));
        assert_ne!(whole.range(), part.range());
        assert!(loaded.functions("split").iter().all(|piece| piece.origin() == whole.origin()));
    }
}

#[test]
fn lean_debug_information_gives_what_it_has() {
    for (compiler, expected) in [
        ("gcc -O0", "shadow shadow :0-0"),
        ("gcc -O0 -g -gsplit-dwarf", "shadow shadow two.c:9-0"),
        ("clang -O0 -gline-tables-only", "shadow shadow two.c:9-9"),
    ] {
        assert_eq!(
            Library::build(&format!("{compiler} two.c")).load().summaries("shadow"),
            [expected]
        );
    }
}

#[test]
fn cxx_functions_clones_and_openmp_bodies() {
    for compiler in ["g++ -g1", &format!("clang++ {LEAN_CLANG}")] {
        let library = Library::build(&format!("{compiler} -fopenmp -Wl,-z,nodelete shapes.cpp"));
        let loaded = library.load();
        let constructor = "shapes::Box::Box(int) _ZN6shapes3BoxC1Ei shapes.cpp:10-14";
        assert_eq!(loaded.summaries("_ZN6shapes3BoxC"), [constructor]);
        let grow = |target| loaded.function(&format!("_ZN6shapes4growEi.{target}"));
        assert_eq!(grow("avx2").origin(), grow("default").origin());
        assert_eq!(grow("avx2").describe().name, "shapes::grow(int)");
        let mut functions = loaded.functions("");
        functions.retain(|function| function.kind() == FunctionKind::Outlined);
        assert!(!functions.is_empty());
        assert!(functions.iter().all(|body| body.describe().begin_line == Some(21)));
    }
}

#[test]
fn fortran_procedures_read_as_written() {
    let library = Library::build("gfortran -g1 geo.f90");
    let loaded = library.load();
    for (symbol, expected) in [
        ("__geo_MOD_scale_it", "geo::scale_it __geo_MOD_scale_it geo.f90:9-11"),
        ("inner.", "inner inner geo.f90:13-15"),
        ("__geo_MOD_area", "geo::area __geo_MOD_area geo.f90:21-24"),
        ("__geo.impl", "geo::impl::helper __geo.impl_MOD_helper geo.f90:25-28"),
        ("first_", "first first_ geo.f90:31-36"),
        ("master.", "first first_ geo.f90:31-36"),
        ("second_", "second second_ geo.f90:34-34"),
        ("Callback_", "callback Callback_ geo.f90:38-39"),
    ] {
        assert_eq!(loaded.summaries(symbol), [expected]);
    }
}

#[test]
fn a_fortran_program_has_its_name_whether_inlined_or_not() {
    for flags in ["-O0 -g1", "-O2 -g1", "-O2 -g -flto"] {
        let library = Library::build(&format!("gfortran {flags} geo.f90"));
        assert_eq!(library.load().summaries("main"), ["demo MAIN__ geo.f90:41-47"]);
    }
}

#[test]
fn without_debug_information_the_source_files_tell_the_language() {
    let name = |command, symbol| Library::build(command).load().function(symbol).describe().name;
    assert_eq!(name("gfortran geo.f90", "second_"), "second");
    assert_eq!(name("gfortran geo.f90", "main"), "MAIN__");
    assert_eq!(name("gcc one.c", "use_"), "use_");
    assert_eq!(name("gfortran -g1 geo.f90 one.c", "use_"), "use_");
}

#[test]
fn a_call_site_has_the_line_of_the_innermost_inlined_function() {
    for compiler in ["gcc -O2 -g1", "clang -O2 -gline-tables-only", "gcc -O2 -g -gsplit-dwarf"] {
        let library = Library::build(&format!("{compiler} one.c"));
        let loaded = library.load();
        let start = loaded.function("call_site").range().start;
        // SAFETY: this is the signature in one.c.
        let call_site: extern "C" fn() -> usize = unsafe { std::mem::transmute(start) };
        let call = CodeAddress::new(call_site() - 1).unwrap();
        let line = call.line().unwrap();
        assert_eq!((line.file.as_str(), line.line), (library.path("one.c").to_str().unwrap(), 45));
        assert!(!call.starts_line());
        assert!(CodeAddress::new(start).unwrap().starts_line());
    }
}

#[test]
fn a_stripped_library_has_exported_names_and_offsets() {
    let library = Library::build("gcc -g one.c");
    let offset = library.shell("nm lib.so | sed -n 's/^0*\\(.*\\) t twin$/\\1/p'; strip lib.so");
    let loaded = library.load();
    assert_eq!(loaded.summaries("split"), ["split split :0-0"]);
    let twin = loaded.function("twin");
    let inside = tactus_symbols::Function::containing(twin.range().start + 9).unwrap();
    assert_eq!((inside.origin(), inside.range()), (twin.origin(), twin.range()));
    assert_eq!(inside.describe().name, format!("lib.so+0x{}", offset.trim()));
    assert_eq!(CodeAddress::new(twin.range().start).unwrap().to_string(), inside.describe().name);
}
