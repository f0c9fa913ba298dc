//! `--user`, and building with the flags of `scorep-config`.

use tactus_tests::C_COMPILERS;

use super::{builds_measured_app, with_sources};

const ANNOTATED: &str = r#"#include <scorep/SCOREP_User.h>
    int main(void) {
        SCOREP_USER_REGION_BY_NAME_BEGIN("phase", SCOREP_USER_REGION_TYPE_COMMON);
        SCOREP_USER_REGION_BY_NAME_END("phase");
    }"#;

#[test]
fn the_headers_are_always_found_and_act_with_user() {
    let scratch = with_sources();
    scratch.write("a.c", ANNOTATED);
    for (options, tree) in [("--user", "main 1\n  phase 1"), ("--user --nouser", "main 1")] {
        scratch.quietly(&format!("scorep {options} gcc a.c -o app"));
        scratch.measure("./app").assert_tree(tree);
    }
    assert!(scratch.quietly("scorep gcc -MM a.c").contains("SCOREP_User.h"));
    assert!(scratch.quietly("scorep --user gcc -E -dM a.c").contains("SCOREP_USER_ENABLE"));
    scratch.write("a.F90", "#include \"scorep/SCOREP_User.inc\"\nend\n");
    scratch.quietly("scorep gfortran -c a.F90");
}

#[test]
fn programs_can_be_built_without_the_driver() {
    let libs = "$(scorep-config --ldflags) $(scorep-config --libs)";
    for compiler in C_COMPILERS {
        builds_measured_app(&format!(
            "export CC={compiler}; scorep-config --adapter-init > init.c
             $CC $(scorep-config --cflags) -c main.c work.c init.c
             $CC $(scorep-config --constructor) *.o {libs} -o app"
        ));
    }
    builds_measured_app(&format!("CC=; gcc $(scorep-config --cflags) main.c work.c {libs} -o app"));
    let scratch = with_sources();
    scratch.write("a.c", ANNOTATED);
    scratch
        .quietly(&format!("gcc $(scorep-config --user --nocompiler --cflags) a.c {libs} -o app"));
    scratch.measure("./app").assert_tree("phase 1");
}
