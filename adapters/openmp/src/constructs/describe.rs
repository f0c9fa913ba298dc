//! The regions of constructs, named as Score-P names them.

use std::path::Path;

use tactus_core::arch::CALL_SIZES;
use tactus_core::definitions::define_region_lazily;
use tactus_core::is_own_code;
use tactus_sdk::{Paradigm, Region, RegionId, RegionKind};
use tactus_symbols::{CodeAddress, Function, SourceLine};

use super::directives::{Directives, is_fortran};
use super::{Anchor, Construct, Site};

/// Where a construct is in the source.
struct Place {
    file: String,
    begin_line: u32,
    end_line: u32,
}

/// The code around a call of the runtime.
struct CallSite {
    call: Option<CodeAddress>,
    after: Option<CodeAddress>,
    possible_starts: [Option<CodeAddress>; CALL_SIZES.len()],
}

impl Construct {
    #[cold]
    pub(super) fn define(self, site: Site) -> RegionId {
        match site.anchor {
            Anchor::Body => self.define_by_body(site.address),
            // A body that ends by jumping to the runtime returns to us.
            _ if is_own_code(site.address) => self.define_by_call(site.anchor, 0),
            _ => self.define_by_call(site.anchor, site.address),
        }
    }

    fn define_by_body(self, address: usize) -> RegionId {
        let (body, code) = (Function::containing(address), CodeAddress::new(address));
        define_region_lazily(move || {
            let place = body.map(|body| body.describe()).and_then(|body| {
                let (mut first, mut last) = (body.begin_line?, body.end_line.or(body.begin_line)?);
                if let Some(directives) = Directives::of_fortran(&body.file) {
                    first = directives.at(first).map_or(first, |directive| directive.first_line);
                    if matches!(self, Self::Parallel | Self::ImplicitBarrier) {
                        last = directives.end_of_parallel(last.max(first + 1)).unwrap_or(last);
                    }
                }
                let begin_line = if self == Self::ImplicitBarrier { last } else { first };
                Some(Place { file: body.file, begin_line, end_line: last })
            });
            self.describe(place, code)
        })
    }

    fn define_by_call(self, anchor: Anchor, return_address: usize) -> RegionId {
        let before = |bytes| CodeAddress::new(return_address.saturating_sub(bytes));
        let site =
            CallSite { call: before(1), after: before(0), possible_starts: CALL_SIZES.map(before) };
        define_region_lazily(move || {
            let Some(source) = site.call.as_ref().and_then(CodeAddress::line) else {
                return self.describe(None, site.call);
            };
            let (construct, line) = match (anchor, self) {
                (Anchor::LlvmCall, _) => (self, source.line),
                (_, Self::EitherBarrier | Self::ImplicitBarrier) => {
                    site.gccs_barrier(self, &source)
                }
                _ => (self, self.line_of_directive(anchor, &source).unwrap_or(source.line)),
            };
            let place = Place { file: source.file, begin_line: line, end_line: line };
            construct.describe(Some(place), site.call)
        })
    }

    /// GCC gives most of its calls the line of whatever code lies next to them.
    fn line_of_directive(self, anchor: Anchor, source: &SourceLine) -> Option<u32> {
        let starts: &[_] = match self {
            Self::Loop | Self::Doacross | Self::EndOfLoop => {
                &["for", "do", "parallelfor", "paralleldo"]
            }
            Self::Sections | Self::Section | Self::EndOfSections => {
                &["sections", "parallelsections"]
            }
            Self::Single | Self::SingleBlock => &["single"],
            Self::Critical | Self::CriticalBlock => &["critical"],
            Self::Ordered | Self::OrderedBlock => &["ordered"],
            Self::Atomic => &["atomic"],
            _ => return None,
        };
        let clause = match anchor {
            Anchor::DynamicLoop => "dynamic",
            Anchor::GuidedLoop => "guided",
            Anchor::RuntimeLoop => "runtime",
            Anchor::OrderedLoop => "ordered",
            Anchor::DoacrossLoop => "ordered(",
            _ => "",
        };
        let directives = Directives::of_file(&source.file)?;
        let fits = |text: &str| starts.iter().any(|start| text.starts_with(start));
        let likely = directives.near(source.line, |it| fits(it) && it.contains(clause));
        let line = likely.or_else(|| directives.near(source.line, fits))?.first_line;
        let is_end = matches!(self, Self::EndOfLoop | Self::EndOfSections);
        Some(directives.end_of_worksharing(line).filter(|_| is_end).unwrap_or(line))
    }

    fn words_and_kind(self) -> (&'static str, RegionKind) {
        match self {
            Self::Parallel => ("parallel", RegionKind::Parallel),
            Self::Barrier | Self::EitherBarrier => ("barrier", RegionKind::Barrier),
            Self::ImplicitBarrier | Self::EndOfLoop | Self::EndOfSections => {
                ("implicit barrier", RegionKind::ImplicitBarrier)
            }
            Self::Loop => ("for", RegionKind::Loop),
            Self::Sections => ("sections", RegionKind::Sections),
            Self::Section => ("section", RegionKind::Section),
            Self::Single => ("single", RegionKind::Single),
            Self::SingleBlock => ("single sblock", RegionKind::SingleBlock),
            Self::Master => ("master", RegionKind::Master),
            Self::Critical => ("critical", RegionKind::Critical),
            Self::CriticalBlock => ("critical sblock", RegionKind::CriticalBlock),
            Self::Ordered | Self::Doacross => ("ordered", RegionKind::Ordered),
            Self::OrderedBlock => ("ordered sblock", RegionKind::OrderedBlock),
            Self::Atomic => ("atomic", RegionKind::Atomic),
            Self::Flush => ("flush", RegionKind::Flush),
            Self::Task => ("task", RegionKind::Task),
            Self::UntiedTask => ("untied task", RegionKind::UntiedTask),
            Self::CreateTask => ("create task", RegionKind::TaskCreate),
            Self::CreateUntiedTask => ("create untied", RegionKind::TaskCreate),
            Self::Taskloop => ("taskloop", RegionKind::TaskCreate),
            Self::WaitingTaskloop => ("taskloop", RegionKind::TaskWait),
            Self::Taskwait => ("taskwait", RegionKind::TaskWait),
            Self::Taskgroup => ("taskgroup", RegionKind::TaskWait),
            Self::Taskyield => ("taskyield", RegionKind::TaskWait),
        }
    }

    fn describe(self, place: Option<Place>, code: Option<CodeAddress>) -> Region {
        let (words, kind) = self.words_and_kind();
        let named = |words: &str, position: &str| {
            Region::named(format!("!$omp {words} @{position}"), Paradigm::OpenMp, kind)
        };
        let Some(Place { file, begin_line, end_line }) = place else {
            return named(words, &code.map_or("UNKNOWN".into(), |code| code.to_string()));
        };
        let name_of_critical = || {
            let directives = Directives::of_file(&file)?;
            Some(format!("critical ({})", directives.at(begin_line)?.name_of_critical()?))
        };
        let words = match self {
            Self::Loop if is_fortran(&file) => "do".into(),
            Self::Critical => name_of_critical().unwrap_or(words.into()),
            _ => words.into(),
        };
        let base_name = Path::new(&file).file_name().unwrap_or_default().to_string_lossy();
        let region = named(&words, &format!("{base_name}:{begin_line}"));
        Region { file, begin_line: Some(begin_line), end_line: Some(end_line), ..region }
    }
}

impl CallSite {
    /// The kind and the line of a barrier, given the line that the debug information has for it.
    fn gccs_barrier(&self, construct: Construct, source: &SourceLine) -> (Construct, u32) {
        let (is_directive, end_of_construct) = match Directives::of_fortran(&source.file) {
            Some(fortran) => {
                (fortran.is_barrier(source.line), fortran.end_of_worksharing(source.line))
            }
            None if self.possible_starts.iter().flatten().any(CodeAddress::starts_line) => {
                (true, None)
            }
            // A call with no line of its own has that of whatever code was put before it. The
            // statement after it is the one that follows the construct.
            None => {
                let next = self.after.as_ref().and_then(CodeAddress::line);
                let next = next.filter(|next| next.file == source.file && next.line > source.line);
                (false, next.map(|next| next.line - 1))
            }
        };
        if is_directive && construct == Construct::EitherBarrier {
            (Construct::Barrier, source.line)
        } else {
            (Construct::ImplicitBarrier, end_of_construct.unwrap_or(source.line))
        }
    }
}
