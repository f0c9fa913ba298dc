#[derive(clap::Parser)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("not built yet")
}
