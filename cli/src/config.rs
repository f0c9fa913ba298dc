//! `scorep-config`: tells plugins' build files where the headers are.

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command};

/// Prints the flags for building a plugin.
#[derive(clap::Parser)]
#[command(name = "scorep-config", args_override_self = true, disable_version_flag = true)]
#[command(after_help = "Score-P's switches for adapters and paradigms are accepted. \
    To measure a program, put scorep before its compiler instead of using these flags.")]
pub struct Arguments {
    #[command(flatten)]
    query: Query,

    /// Also define SCOREP_USER_ENABLE
    #[arg(long, overrides_with = "nouser")]
    user: bool,

    #[arg(long, hide = true)]
    nouser: bool,

    #[arg(long, hide = true, overrides_with = "nocompiler")]
    compiler: bool,

    #[arg(long, hide = true)]
    nocompiler: bool,
}

/// The name of the one flag that says what to print.
struct Query(String);

const ANSWERED: [(&str, &str); 9] = [
    ("cppflags", "Where the headers are"),
    ("cflags", "The same, for C; no function hooks are added"),
    ("cxxflags", "The same, for C++"),
    ("fflags", "The same, for Fortran"),
    ("ldflags", "Where the library of --libs is"),
    ("libs", "An empty library: a plugin needs to link nothing"),
    ("prefix", "The installation's folder"),
    ("version", "The version of Score-P that Tactus is compatible with"),
    ("revision", "The version of Tactus"),
];

/// Score-P is built for one set of compilers, and these name them.
const TOOLS: &str = "cc cxx fc mpicc mpicxx mpifc shmemcc shmemcxx shmemfc \
    libtool mpilibtool shmemlibtool";

const UNANSWERED: &str = "event-libs mgmt-libs preload-libs adapter-init constructor \
    remap-specfile ldaudit libwrap-support";

/// Switches that change nothing for a plugin. Each may have a value after `=`.
const NEEDLESS: &str = "mpp thread mutex io static dynamic nvcc compiler-arg libwrap \
    memory nomemory cuda nocuda hip nohip opencl noopencl openacc noopenacc kokkos nokokkos \
    pomp nopomp openmp noopenmp preprocess nopreprocess";

impl clap::Args for Query {
    fn augment_args(command: Command) -> Command {
        let flag = |name| Arg::new(name).long(name);
        let with_value = |name| flag(name).require_equals(true).num_args(0..=1);
        let hidden = |names: &'static str| names.split(' ').map(|name| with_value(name).hide(true));
        let answered = ANSWERED.map(|(name, help)| match name {
            "cppflags" => with_value(name)
                .alias("inc")
                .value_name("LANGUAGE")
                .value_parser(PossibleValuesParser::new(["c", "c++", "fortran"]))
                .help(help),
            _ => flag(name).action(ArgAction::SetTrue).help(help),
        });
        let queries = answered.into_iter().chain(hidden(TOOLS)).chain(hidden(UNANSWERED));
        command
            .group(ArgGroup::new("query"))
            .args(queries.map(|query| query.group("query")))
            .args(hidden(NEEDLESS))
            .arg(flag("target").hide(true))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Query {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.get_one::<clap::Id>("query").map(ToString::to_string).unwrap_or_default()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let query = arguments.query.0.as_str();
    let answer = match query {
        // Not a failure, as in Score-P: scripts may call it bare to see whether it is there.
        "" => {
            eprintln!("tactus: say what to print, such as --cppflags; --help lists the choices");
            OsString::new()
        }
        "cppflags" => preprocessor_flags(arguments.user)?,
        "cflags" | "cxxflags" | "fflags" => {
            if !arguments.nocompiler {
                eprintln!(
                    "tactus: --{query} adds no function hooks, which depend on the compiler; \
                     put scorep before the compiler for those, or use --cppflags for a plugin"
                );
            }
            preprocessor_flags(arguments.user)?
        }
        "ldflags" => path_flag("-L", &installed("lib")?)?,
        // Not libtactus.so, which would start a measurement in whatever loads the plugin.
        "libs" => "-ltactus_plugin".into(),
        "prefix" => prefix()?.into(),
        "version" => "9.0".into(),
        "revision" => concat!("Tactus ", env!("CARGO_PKG_VERSION")).into(),
        tool if TOOLS.split(' ').any(|name| name == tool) => {
            bail!("--{tool}: Tactus is not tied to a compiler or an MPI; use the program's own")
        }
        _ => {
            bail!("--{query}: not supported yet; put scorep before the compiler to link a program")
        }
    };
    // CMake would take a final newline for a part of the last path.
    let mut output = std::io::stdout();
    output.write_all(answer.as_bytes())?;
    output.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn preprocessor_flags(user: bool) -> Result<OsString> {
    let include = installed("include")?;
    // Old CMake files spoil the last folder with what follows it, so the one they need is first.
    let mut flags = path_flag("-I", &include)?;
    flags.push(path_flag(" -I", &include.join("scorep"))?);
    if user {
        flags.push(" -DSCOREP_USER_ENABLE");
    }
    Ok(flags)
}

fn path_flag(flag: &str, path: &Path) -> Result<OsString> {
    ensure!(
        !path.as_os_str().as_bytes().iter().any(u8::is_ascii_whitespace),
        "build files would split {path:?} at its blank; install Tactus in a folder without one"
    );
    Ok([flag.as_ref(), path.as_os_str()].into_iter().collect())
}

/// The folder above the `bin` that holds this command, with links resolved.
/// Links are resolved, so one in another `bin` works too.
pub fn prefix() -> Result<PathBuf> {
    let command = std::env::current_exe().context("cannot find the tactus command's own file")?;
    Ok(command.ancestors().nth(2).unwrap_or("/".as_ref()).into())
}

/// The path of a part of this installation, which must be there.
pub fn installed(part: &str) -> Result<PathBuf> {
    let path = prefix()?.join(part);
    ensure!(
        path.exists(),
        "{path:?} is missing; run `make install` and use the command that it installs"
    );
    Ok(path)
}
