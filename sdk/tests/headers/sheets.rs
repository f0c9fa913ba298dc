//! The headers against the tables in the sheets on Score-P's interfaces.

use std::collections::BTreeMap;

use crate::Claims;

/// The cells of a table, found by the start of its first line.
fn table(kind: &str, heading: &str) -> Vec<Vec<String>> {
    let path = format!("{}/../../shared/score-p/{kind}-plugin-abi.md", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap().replace('`', "");
    let lines = text.lines().skip_while(|line| !line.starts_with(heading)).skip(2);
    let cells = |line: &str| line.trim_matches('|').split('|').map(|it| it.trim().into()).collect();
    let rows: Vec<_> = lines.take_while(|line| line.starts_with('|')).map(cells).collect();
    assert!(!rows.is_empty(), "no table {heading}");
    rows
}

/// `3`, `3, 5` or `3-5`.
fn numbers(cell: &str) -> Vec<usize> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        first.parse::<usize>().unwrap()..=last.parse().unwrap()
    };
    cell.split(", ").flat_map(range).collect()
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap()
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared")]
fn offsets() {
    let mut claims = Claims::default();
    for (kind, name) in [("metric", "Metric_Plugin_Info"), ("substrate", "SubstratePluginInfo")] {
        for row in table(kind, "| Offset | Field") {
            claims.offset(&format!("SCOREP_{name}"), &row[1], &row[0]);
        }
    }
    for row in table("metric", "| Struct | Size") {
        claims.size(first_word(&row[0]), &row[1]);
        for (offset, field) in row[2].split("; ").map(|it| it.split_once(' ').unwrap()) {
            claims.offset(first_word(&row[0]), first_word(field), offset);
        }
    }
    let release =
        table("substrate", "| Score-P |").into_iter().find(|row| row[0] == "8.4").unwrap();
    claims.equal("SCOREP_SUBSTRATE_PLUGIN_VERSION", &release[1]);
    claims.equal("SCOREP_SUBSTRATES_NUM_EVENTS", &release[2]);
    claims.size("SCOREP_SubstratePluginCallbacks", &release[3]);

    for row in table("substrate", "| # | Name and signature") {
        let words = || row[1].split(|it: char| !it.is_alphanumeric() && it != '_');
        let prefix = words().find(|word| word.ends_with("Handle_")).unwrap_or("");
        let starts = ["Get", "IsScoped", "Ipc_", "Location_", "Metric_", "Config"];
        let is_name = |word: &&str| {
            starts.iter().any(|it| word.starts_with(it)) || word.contains("Handle_Get")
        };
        let names: Vec<_> = words().filter(is_name).collect();
        assert_eq!(names.len(), numbers(&row[0]).len(), "{names:?}");
        for (name, index) in names.iter().zip(numbers(&row[0])) {
            let field = format!("SCOREP_{prefix}{name}");
            claims.offset("SCOREP_SubstratePluginCallbacks", &field, 8 * index);
        }
    }
    claims.assert();
}

/// Members count up, unless they show a number.
fn enum_members(claims: &mut Claims, members: &[(&str, &str)]) {
    for (position, (prefix, member)) in members.iter().enumerate() {
        let shown = member.split(' ').nth(1).and_then(|word| word.parse().ok());
        claims.equal(format!("{prefix}{}", first_word(member)), shown.unwrap_or(position));
    }
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared")]
fn enums() {
    let mut claims = Claims::default();
    for row in table("metric", "| Type | Prefix") {
        claims.size(&row[0], 4);
        let last = row[3].replace("prefix + ", &row[1]);
        let members = row[2].split(", ").map(|member| (&*row[1], member)).chain([("", &*last)]);
        enum_members(&mut claims, &members.collect::<Vec<_>>());
    }
    for row in table("substrate", "| Type (prefix)") {
        for (name, prefix) in row[0].split(", ").map(|it| it.split_once(" (").unwrap()) {
            claims.size(&format!("SCOREP_{name}"), 4);
            let prefix = format!("SCOREP_{}", prefix.trim_end_matches(')'));
            let (own, rest) = row[1].split_once("; ").unwrap_or((&row[1], ""));
            let mut members: Vec<_> = own.split(", ").map(|member| (&*prefix, member)).collect();
            if let Some((_, flags)) = rest.split_once(": ") {
                for (bit, flag) in flags.split(", ").enumerate() {
                    claims.equal(format!("{prefix}{flag}"), 1 << bit);
                }
            } else {
                members.extend(rest.split_terminator(", ").map(|member| ("SCOREP_", member)));
            }
            enum_members(&mut claims, &members);
        }
    }
    claims.assert();
}

/// The C type of an argument in the sheet's short form.
fn c_type(argument: &str) -> String {
    let word = first_word(argument);
    let name = match word {
        "const" => return "const uint64_t*".into(),
        "M" => return "uint64_t*".into(),
        "void*" => return "void**".into(),
        "u32" | "u64" => return format!("uint{}_t", &word[1..]),
        "i64" => return "int64_t".into(),
        "bool" | "double" | "size_t" => return word.into(),
        "R" => "RegionHandle",
        "C" => "InterimCommunicatorHandle",
        "W" => "RmaWindowHandle",
        "P" => "ParadigmType",
        "CC" => "CallingContextHandle",
        "IO" => "IoHandleHandle",
        "Req" => "MpiRequestId",
        "StringH*" => "StringHandle*",
        other => other,
    };
    format!("SCOREP_{name}{}", if name.ends_with('H') { "andle" } else { "" })
}

#[test]
#[cfg_attr(not(shared_data), ignore = "needs ../shared")]
fn events_and_their_functions() {
    let mut claims = Claims::default();
    let mut known: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for row in table("substrate", "| # | Event") {
        let (prefix, names) = row[1].split_once(" + ").unwrap_or(("", &row[1]));
        for (position, (name, number)) in names.split(", ").zip(numbers(&row[0])).enumerate() {
            let name = format!("{prefix}{}", first_word(name));
            claims.equal(format!("SCOREP_EVENT_{name}"), number);

            let arguments = row[2].split(", ").flat_map(|argument| {
                let argument = argument.trim_start_matches("then ");
                match argument.strip_prefix("as ") {
                    Some(other) => known[&other.parse().unwrap()].clone(),
                    None if argument == "none" => Vec::new(),
                    None => vec![c_type(argument.split(" / ").nth(position).unwrap_or(argument))],
                }
            });
            let arguments: Vec<_> = arguments.collect();
            let capital = |word: &str| word[..1].to_owned() + &word[1..].to_lowercase();
            let camel: String = name.split('_').map(capital).collect();
            let typedef = format!("SCOREP_Substrates_{}Cb", camel.replace("PostMortem", ""));
            let all = ["struct SCOREP_Location*, uint64_t".into()]
                .iter()
                .chain(&arguments)
                .cloned()
                .collect::<Vec<String>>()
                .join(", ");
            claims.0.push(format!("void f{number}({all}); {typedef} p{number} = f{number};"));
            known.insert(number, arguments);
        }
    }
    assert_eq!(known.len(), tactus_sdk::abi::substrate::NUM_EVENTS);
    claims.assert();
}
