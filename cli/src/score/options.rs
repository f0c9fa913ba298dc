//! The command line, which is Score-P's with additions.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser};
use tactus_analysis::score::{Choice, Group, Order, Thresholds};

const LIST_HELP: &str = "\
The LIST of -g is KEY=VALUE,... A region is chosen if it meets all of these:
  bufferpercent=1     its max_buf is at least this percentage of the largest buffer
  bufferabsolute=0    its max_buf is at least so many MiB
  timepervisit=1      a visit takes at most so many microseconds
  visits=0            it has at least so many visits
  type=usr            its group is usr, com, or both
With the LIST 'all', every region is chosen that a filter can remove.
A function that the run switched off is always chosen.";

/// Says what each region of a run costs to record and to trace, and writes filters.
#[derive(Parser)]
#[command(name = "scorep-score", args_override_self = true, after_help = LIST_HELP)]
#[command(override_usage = "scorep-score [OPTIONS] PROFILE\n       tactus score [OPTIONS] PROFILE")]
pub struct Arguments {
    /// A .cubex file, or an experiment directory
    #[arg(required_unless_present = "generate")]
    profile: Option<PathBuf>,
    /// List every region too
    #[arg(short = 'r', long)]
    pub regions: bool,
    /// Show what this filter file would leave
    #[arg(short = 'f', long, value_name = "FILE")]
    filter: Option<OsString>,
    /// Assume so many counters at each entry and exit
    #[arg(short = 'c', long, value_name = "N", default_value = "0", allow_negative_numbers = true)]
    pub counters: u32,
    /// Show mangled names, as a filter needs them
    #[arg(short = 'm', long)]
    pub mangled: bool,
    /// What to sort by
    #[arg(short = 's', long, value_name = "KEY", default_value = "maxbuffer")]
    #[arg(value_parser = orders())]
    pub sort: Order,
    /// Write a filter to initial_scorep.filter
    #[arg(short = 'g', long, value_name = "LIST", num_args = 0..=1)]
    generate: Option<Option<OsString>>,
    /// Write the filter to this file instead
    #[arg(short = 'o', long, value_name = "FILE", requires = "generate")]
    pub output: Option<PathBuf>,
    /// Whose format the written filter has
    #[arg(long, value_name = "FORMAT", requires = "generate", ignore_case = true)]
    #[arg(value_enum, default_value = "scorep")]
    pub filter_format: FilterFormat,
    /// The nanoseconds that recording a visit takes [default: what the run measured, or else 150]
    #[arg(long, value_name = "NS", value_parser = nanoseconds)]
    pub visit_cost: Option<f64>,
    /// How to print the score [default: scorep for scorep-score, else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[arg(skip)]
    pub is_called_as_scorep: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Score-P's layout, with the overhead added
    Table,
    /// Exactly Score-P's layout
    Scorep,
    /// One row for each group and region
    Csv,
    /// One document
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum FilterFormat {
    /// For SCOREP_FILTERING_FILE and --instrument-filter
    Scorep,
    /// For -tcollect-filter of Intel's classic compilers
    Intel,
}

impl Arguments {
    /// Ends the process as `scorep-score` does if there is nothing to score.
    pub fn parse_as_scorep() -> Self {
        let words: Vec<_> = std::env::args_os().skip(1).collect();
        if words.is_empty() || words.iter().any(|word| word == "-h" || word == "--help") {
            print!("{}", Self::command().render_help());
            std::process::exit(0);
        }
        match Self::try_parse() {
            Ok(arguments) => Self { is_called_as_scorep: true, ..arguments },
            Err(error) => {
                eprint!("ERROR: {}", error.to_string().trim_start_matches("error: "));
                std::process::exit(1)
            }
        }
    }

    pub fn format(&self) -> Format {
        self.format.unwrap_or(if self.is_called_as_scorep { Format::Scorep } else { Format::Table })
    }

    /// An empty name is none, as scripts expect of `-f "$FILTER"`.
    pub fn filter(&self) -> Option<PathBuf> {
        self.filter.as_ref().filter(|name| !name.is_empty()).map(PathBuf::from)
    }

    /// The profile, and what `-g` asks for. The word after `-g` is the profile if no other is.
    pub fn profile_and_choice(&self) -> anyhow::Result<(PathBuf, Option<Choice>)> {
        let (profile, list) = match (&self.profile, self.generate.clone().flatten()) {
            (Some(profile), list) => (profile.clone(), list.unwrap_or_default()),
            (None, Some(profile)) => (profile.into(), OsString::new()),
            (None, None) => bail!("there is no profile to score; give it as the last argument"),
        };
        Ok((profile, self.generate.as_ref().map(|_| choice(&list.to_string_lossy())).transpose()?))
    }
}

fn orders() -> impl TypedValueParser<Value = Order> {
    let keys = ["maxbuffer", "totaltime", "visits", "timepervisit", "name"];
    PossibleValuesParser::new(keys).map(|key| match key.as_str() {
        "maxbuffer" => Order::MaxBuffer,
        "totaltime" => Order::TotalTime,
        "visits" => Order::Visits,
        "timepervisit" => Order::TimePerVisit,
        _ => Order::Name,
    })
}

/// In seconds.
fn nanoseconds(text: &str) -> anyhow::Result<f64> {
    Ok(number(text.trim_end_matches("ns").trim(), 1e9)? * 1e-9)
}

fn choice(list: &str) -> anyhow::Result<Choice> {
    let (mut limits, mut wants_all) = (Thresholds::default(), false);
    for item in list.split(',') {
        match item.to_lowercase().replace(char::is_whitespace, "").as_str() {
            "" => {}
            "all" => wants_all = true,
            plain => set(&mut limits, plain).with_context(|| format!("-g '{item}'"))?,
        }
    }
    Ok(if wants_all { Choice::All } else { Choice::Within(limits) })
}

fn set(limits: &mut Thresholds, item: &str) -> anyhow::Result<()> {
    match item.split_once('=').unwrap_or_default() {
        ("bufferpercent", value) => limits.buffer_percent = number(value, 100.0)?,
        ("bufferabsolute", value) => limits.buffer_mebibytes = number(value, f64::INFINITY)?,
        ("timepervisit", value) => limits.visit_microseconds = number(value, f64::INFINITY)?,
        ("visits", value) => limits.visits = value.parse().ok().context("give a whole number")?,
        ("type", "usr") => limits.groups = &[Group::User],
        ("type", "com") => limits.groups = &[Group::Com],
        ("type", "both") => limits.groups = &[Group::User, Group::Com],
        ("type", _) => bail!("the type is usr, com or both"),
        _ => bail!(
            "give all, or KEY=VALUE with bufferpercent, bufferabsolute, timepervisit, visits \
             or type"
        ),
    }
    Ok(())
}

fn number(text: &str, most: f64) -> anyhow::Result<f64> {
    let number: f64 = text.parse().ok().context("give a number, such as 2 or 0.5")?;
    ensure!(number >= 0.0, "give a number that is not negative");
    ensure!(number <= most, "give a number of at most {most}");
    Ok(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &[&str]) -> anyhow::Result<(PathBuf, Option<Choice>)> {
        Arguments::try_parse_from([&["scorep-score"], line].concat())?.profile_and_choice()
    }

    #[test]
    fn the_word_after_g_is_its_list_unless_it_is_the_profile() {
        let usual = Some(Choice::Within(Thresholds::default()));
        assert_eq!(parsed(&["p"]).unwrap(), ("p".into(), None));
        for line in [&["-g", "p"][..], &["-g", "-r", "p"], &["p", "-g"], &["-g", "", "p"]] {
            assert_eq!(parsed(line).unwrap(), ("p".into(), usual), "{line:?}");
        }
        assert_eq!(parsed(&["-g", "ALL", "p"]).unwrap(), ("p".into(), Some(Choice::All)));
        assert!(parsed(&["-g"]).is_err());
    }

    #[test]
    fn a_list_ignores_case_and_blanks_but_not_mistakes() {
        let list = "Type = BOTH, visits=7,,bufferpercent=0.5,bufferabsolute=2,timepervisit=1e3";
        let limits = Thresholds {
            buffer_percent: 0.5,
            buffer_mebibytes: 2.0,
            visit_microseconds: 1000.0,
            visits: 7,
            groups: &[Group::User, Group::Com],
        };
        assert_eq!(choice(list).unwrap(), Choice::Within(limits));
        for bad in "visits visits=-1 bufferpercent=101 timepervisit=nan type=mpi size=1".split(' ')
        {
            assert!(choice(bad).unwrap_err().to_string().contains(bad));
        }
    }
}
