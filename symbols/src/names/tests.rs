use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::FunctionKind::{Outlined, Part, Whole};
use super::*;

#[test]
fn suffixes_give_the_plain_name_and_the_kind() {
    for (symbol, plain, is_clone, kind) in [
        ("solve", "solve", false, Whole),
        ("solve.constprop.0.isra.0", "solve", true, Whole),
        ("solve.part.0.constprop.1.cold", "solve", true, Part),
        ("solve.cold.1", "solve", true, Whole),
        ("solve.localalias", "solve", true, Whole),
        ("solve.specialized.2", "solve", true, Whole),
        ("solve.arch_skylake_avx512", "solve", true, Whole),
        ("solve.sse4.2.1", "solve", true, Whole),
        ("solve.lto_priv.1", "solve", false, Whole),
        ("solve.llvm.1234567890123456789", "solve", false, Whole),
        ("solve@@VERSION_1.2", "solve", false, Whole),
        ("part", "part", false, Whole),
        ("inner.3.isra.0", "inner", true, Whole),
        ("master.0.first_", "first_", true, Part),
        ("master.0.avx_", "avx_", true, Part),
        ("__geo.omp_impl_MOD_area", "__geo.omp_impl_MOD_area", false, Whole),
        ("__geo.avx_MOD_area.part.0", "__geo.avx_MOD_area", true, Part),
        ("main._omp_fn.0", "main._omp_fn.0", false, Outlined),
        ("main._omp_cpyfn.2.cold", "main._omp_cpyfn.2", true, Outlined),
        ("__geo_MOD_area._omp_fn.0", "__geo_MOD_area._omp_fn.0", false, Outlined),
        (".omp_outlined..4", ".omp_outlined..4", false, Outlined),
        ("main.omp_outlined_debug__", "main.omp_outlined_debug__", false, Outlined),
        (".omp_task_entry.", ".omp_task_entry.", false, Outlined),
        (".omp.reduction.reduction_func", ".omp.reduction.reduction_func", false, Outlined),
        ("_QQmain..omp_par", "_QQmain..omp_par", false, Outlined),
    ] {
        let name = SymbolName::parse(symbol);
        assert_eq!((name.plain(), name.is_clone(), name.kind), (plain, is_clone, kind), "{symbol}");
    }
}

#[test]
fn renamed_static_functions_stay_apart() {
    let same = |one, other| SymbolName::parse(one).same_function(&SymbolName::parse(other));
    assert!(same("f.lto_priv.0", "f.part.0.lto_priv.0"));
    assert!(same("f.llvm.7", "f.llvm.7.cold.1"));
    assert!(!same("f.lto_priv.0", "f.lto_priv.1"));
    assert!(!same("f.llvm.7", "f"));
    assert!(!same("inner.0", "inner.1.isra.0"));
}

#[test]
fn fortran_names_read_as_written() {
    use Language::{Fortran, Other, Unknown};
    for (symbol, language, name) in [
        ("binvcrhs_", Fortran, "binvcrhs"),
        ("x_solve__", Fortran, "x_solve"),
        ("binvcrhs_", Other, "binvcrhs_"),
        ("binvcrhs_", Unknown, "binvcrhs_"),
        ("Solve_", Fortran, "Solve_"),
        ("__geo_MOD_area", Unknown, "geo::area"),
        ("__geo.impl_MOD_area", Fortran, "geo::impl::area"),
        ("geo_mp_area_", Fortran, "geo::area"),
        ("geo_mp_area_", Other, "geo_mp_area_"),
        ("geoarea_mp_inner_", Unknown, "geoarea_mp_inner_"),
        ("host_IP_inner_", Fortran, "inner"),
        ("_QMgeoParea", Unknown, "geo::area"),
        ("_QMgeoSimplParea", Unknown, "geo::impl::area"),
        ("_QFhostPinner", Unknown, "inner"),
        ("_QPfirst", Unknown, "first"),
        ("_QuickPivot", Unknown, "_QuickPivot"),
    ] {
        assert_eq!(readable(symbol, language, None), name, "{symbol} in {language:?}");
    }
    assert_eq!(readable("_QQmain", Fortran, Some("demo")), "demo");
}

#[test]
fn cxx_names_are_spelt_as_by_the_gnu_tools() {
    for (symbol, name) in [
        ("_ZN2ns1fEiPKc", "ns::f(int, char const*)"),
        ("_Z1fl", "f(long)"),
        ("_Z1fSt5arrayIdLm3EE", "f(std::array<double, 3ul>)"),
        ("_Z1fILln2ELj4EEvv", "void f<-2l, 4u>()"),
        ("_Z1f1AIiJEE", "f(A<int>)"),
        ("_Znot_a_name", "_Znot_a_name"),
    ] {
        assert_eq!(readable(symbol, Language::Other, None), name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_clone_is_found_with_its_function(
        base in "(__[a-z]{1,3}(\\.[a-z]{1,4})?_MOD_)?[a-z][a-z0-9_]{0,8}(\\.[0-9])?",
        suffixes in "(\\.(constprop|isra|part)\\.[0-9]{1,2}){1,3}(\\.cold)?",
    ) {
        let symbol = format!("{base}{suffixes}");
        let clone = SymbolName::parse(&symbol);
        prop_assert!(clone.is_clone() && clone.same_function(&SymbolName::parse(&base)));
        prop_assert_eq!(stem(&symbol), stem(&base));
        prop_assert_eq!(clone.kind == Part, suffixes.contains("part"));
    }

    #[test]
    fn any_symbol_gets_a_name(symbol in "(_Z|_Q|__|master\\.0\\.)?([.@_PMé0-9a-z]|_MOD_|\\.cold){1,12}") {
        let plain = SymbolName::parse(&symbol).plain();
        prop_assert!(symbol.contains(plain) && symbol.contains(stem(&symbol)));
        prop_assert!(!readable(&symbol, Language::Fortran, None).is_empty());
    }
}
