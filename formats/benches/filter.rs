//! What a filter costs a function's first visit.

use criterion::Criterion;
use tactus_formats::filter::{Filter, Subject};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let name = "solver::Grid<double>::relax(std::vector<double, std::allocator<double> > const&)";
    let subject = Subject { name, mangled_name: "_ZN6solver4GridIdE5relaxE", file: None };
    for (kind, rule) in
        [("literal", "function_N"), ("signature", r"void\ ns::fN(int)"), ("wildcard", "*::fN(*")]
    {
        let rules: Vec<_> = (0..10_000).map(|n| rule.replace('N', &n.to_string())).collect();
        let text = format!("SCOREP_REGION_NAMES_BEGIN EXCLUDE {}", rules.join("\n"));
        let parse = || Filter::parse(&text).expect("it is a filter");
        criterion.bench_function(&format!("read 10000 {kind} rules"), |timer| timer.iter(parse));
        let filter = parse();
        criterion.bench_function(&format!("try 10000 {kind} rules"), |timer| {
            timer.iter(|| filter.verdict(std::hint::black_box(subject)));
        });
    }
    criterion.final_summary();
}
