//! The flags that make each compiler put in function hooks and line information.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::compiler::Compiler;
use super::invocation::Invocation;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Hooks {
    /// gcc's calls at entry and return, which can be switched off at run time
    Fentry,
    /// LLVM's XRay sleds, which can be switched off at run time
    Xray,
    /// -finstrument-functions or its like; slower
    Functions,
    #[value(skip)]
    None,
}

/// A jump in place of a call would end the caller's visit early, or never.
const NO_TAIL_CALLS: &str = "-fno-optimize-sibling-calls";

/// `-fprofile` implies `-fno-ipa-ra`, but an `optimize` pragma or attribute would undo that.
const FENTRY: &[&str] =
    &["-fprofile", "-mfentry", "-minstrument-return=call", "-fno-ipa-ra", NO_TAIL_CALLS];

/// Hidden from the driver of clang, which would otherwise link LLVM's own XRay runtime.
const XRAY: &[&str] =
    &["-Xclang", "-fxray-instrument", "-Xclang", "-fxray-instruction-threshold=1", NO_TAIL_CALLS];

const GCC_FUNCTIONS: &[&str] = &[
    "-finstrument-functions",
    "-finstrument-functions-exclude-file-list=/usr/include/,/lib/gcc/,/include/c++/",
    NO_TAIL_CALLS,
];

/// Where the user API's headers are, and whether its macros act.
pub fn for_preprocessing(user: bool) -> Result<Vec<OsString>> {
    let include = crate::config::installed("include")?;
    let folder = |path: &Path| OsString::from_iter(["-I".as_ref(), path.as_os_str()]);
    // Old CMake files spoil the last folder with what follows it, so the one they need is first.
    let mut flags = vec![folder(&include), folder(&include.join("scorep"))];
    flags.extend(user.then(|| "-DSCOREP_USER_ENABLE".into()));
    Ok(flags)
}

/// The flags go after the user's, so that they win.
pub fn for_compiling(
    compiler: Compiler,
    invocation: &Invocation,
    chosen: Option<Hooks>,
) -> Result<Vec<OsString>> {
    let hooks = chosen.unwrap_or_else(|| best_hooks(compiler, invocation));
    let name = invocation.compiler_name();
    let Some(hook_flags) = hook_flags(compiler, hooks, invocation) else {
        let kind = format!("{hooks:?}").to_lowercase();
        bail!("--hooks={kind}: {name:?} is {compiler}, which has none of these; leave it out");
    };
    let mut flags: Vec<&str> = Vec::new();
    if invocation.compiles() {
        if chosen.is_none() && hooks == Hooks::None {
            let advice = match compiler {
                Compiler::Unknown => "if it takes -finstrument-functions, add --hooks=functions",
                _ => "use another compiler for them",
            };
            eprintln!(
                "tactus: {name:?} is {compiler}, so MPI and OpenMP are measured but functions \
                 are not; {advice}, or add --nocompiler to silence this"
            );
        }
        flags.extend(hook_flags);
        if !invocation.sets_debug_level {
            flags.extend(line_flags(compiler, invocation));
        }
    } else if hooks == Hooks::Fentry {
        // Any object may be for link-time optimisation, and then its code is made only now.
        flags.extend(hook_flags);
    }
    Ok(flags.into_iter().map(OsString::from).collect())
}

pub fn best_hooks(compiler: Compiler, invocation: &Invocation) -> Hooks {
    use Compiler::*;
    match compiler {
        // A second kind of hook would count every visit twice.
        Gcc | Clang | IntelClang if invocation.instruments => Hooks::Functions,
        Gcc => Hooks::Fentry,
        // XRay cannot be kept out of the code for a device, which has no sleds.
        Clang | IntelClang if !invocation.offloads => Hooks::Xray,
        Clang | IntelClang | OldGcc | Intel | Nvhpc | Cray | Flang => Hooks::Functions,
        EarlyFlang | Nvcc | OtherTarget | Unknown => Hooks::None,
    }
}

fn hook_flags(
    compiler: Compiler,
    hooks: Hooks,
    invocation: &Invocation,
) -> Option<&'static [&'static str]> {
    use Compiler::*;
    const AFTER_INLINING: &str = "-finstrument-functions-after-inlining";
    Some(match (hooks, compiler) {
        (Hooks::None, _) => &[],
        (Hooks::Fentry, Gcc | Unknown) => FENTRY,
        (Hooks::Xray, Clang | IntelClang | Unknown) => XRAY,
        (Hooks::Functions, Gcc | OldGcc) => GCC_FUNCTIONS,
        (Hooks::Functions, Clang | IntelClang) if invocation.offloads => {
            &["-Xarch_host", AFTER_INLINING]
        }
        (Hooks::Functions, Clang | IntelClang) => &[AFTER_INLINING, NO_TAIL_CALLS],
        (Hooks::Functions, Intel | Flang | Unknown) => &["-finstrument-functions"],
        (Hooks::Functions, Nvhpc) => &["-Minstrument=functions"],
        (Hooks::Functions, Cray) => &["-hfunc_trace"],
        (Hooks::Functions, Nvcc) => &["-Xcompiler", "-finstrument-functions"],
        _ => return None,
    })
}

/// The least that gives files and lines, and leaves the code as it is.
fn line_flags(compiler: Compiler, invocation: &Invocation) -> &'static [&'static str] {
    use Compiler::*;
    // Without it, clang's line tables lack the lines of declarations.
    const DECLARATIONS: &str = "-fdebug-info-for-profiling";
    match compiler {
        Gcc | OldGcc => &["-g1"],
        // Intel's default is -O2, but -O0 once there is a -g.
        IntelClang if !invocation.sets_optimization => &["-gline-tables-only", DECLARATIONS, "-O2"],
        Clang | IntelClang => &["-gline-tables-only", DECLARATIONS],
        Intel if !invocation.sets_optimization => &["-debug", "minimal", "-O2"],
        Intel => &["-debug", "minimal"],
        Nvhpc => &["-gopt"],
        Cray => &["-G2"],
        Flang | EarlyFlang => &["-g"],
        Nvcc | OtherTarget | Unknown => &[],
    }
}
