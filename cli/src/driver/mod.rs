//! The compiler driver: runs the user's compiler with hooks and the runtime added.

mod compiler;
mod flags;
mod inputs;
mod installation;
mod invocation;
mod linking;
mod options;
mod response_file;
mod vocabulary;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::Result;

use compiler::Compiler;
use installation::Installation;
use invocation::{Invocation, Output};
pub use options::Arguments;

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    if arguments.version {
        println!("Score-P 9.0 compatible (Tactus {})", env!("CARGO_PKG_VERSION"));
        return Ok(ExitCode::SUCCESS);
    }
    let command = match instrumented(&arguments)? {
        Some(command) => command,
        None => arguments.command,
    };
    if arguments.dry_run {
        std::io::stdout().write_all(&for_the_shell(&command)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    if arguments.verbose > 0 {
        // Standard output may be the compiler's result.
        std::io::stderr().write_all(&for_the_shell(&command)?)?;
    }
    // The compiler takes our place, and so keeps our streams, signals and exit status.
    let error = Command::new(&command[0]).args(&command[1..]).exec();
    eprintln!("tactus: cannot run {:?}: {error}; check the compiler's name and PATH", command[0]);
    Ok(ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 }))
}

/// The command to run instead of the user's; `None` if that needs no change.
fn instrumented(arguments: &Arguments) -> Result<Option<Vec<OsString>>> {
    let invocation = Invocation::parse(&arguments.command);
    if invocation.output == Output::NoCode {
        return Ok(None);
    }
    let Some(compiler) = Compiler::identify(&invocation)? else { return Ok(None) };
    if arguments.verbose > 1 {
        eprintln!("tactus: {:?} is {compiler}", invocation.compiler_name());
    }
    if compiler == Compiler::OtherTarget {
        eprintln!("tactus: only x86-64 programs can be measured; building this one unchanged");
        return Ok(None);
    }
    if let Some(missing) = arguments.switches.missing() {
        eprintln!("tactus: {missing}: not supported yet; building without");
    }
    let mut before = Vec::new();
    let mut after = flags::for_compiling(compiler, &invocation, arguments.hooks())?;
    if let Output::Linked { statically } = invocation.output {
        let installation = Installation::of_this_command()?;
        if statically {
            eprintln!(
                "tactus: a statically linked program will not be measured; \
                 link it without -static or -static-pie"
            );
        }
        let link = linking::arguments(compiler, &installation, statically)?;
        before = link.before;
        after.extend(link.after);
    }
    Ok(Some(invocation.with(before, after)))
}

fn for_the_shell(command: &[OsString]) -> Result<Vec<u8>> {
    let mut line = shlex::bytes::try_join(command.iter().map(|word| word.as_bytes()))?;
    line.push(b'\n');
    Ok(line)
}
