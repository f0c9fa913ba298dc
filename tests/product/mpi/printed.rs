//! What `otf2-print` says of a trace, in short.

use std::collections::BTreeMap;

use tactus_tests::{Measured, Scratch};

/// What `otf2-print` says, through a `sed` script.
pub fn print(scratch: &Scratch, run: &Measured, options: &str, script: &str) -> String {
    let anchor = run.directory.join("traces.otf2");
    scratch.ok(&format!("otf2-print -Werror {options} {} > printed", anchor.display()));
    scratch.write("script", script);
    scratch.quietly("sed -nE -f script printed")
}

/// A line for each of rank 0's calls that has records with this prefix: their names and values.
pub fn records(scratch: &Scratch, run: &Measured, prefix: &str) -> String {
    let script = format!(
        r#"s/^LEAVE.*Region: "([^"]*)".*/=\1/p
        /^{prefix}/ {{
            s/^{prefix}([A-Z_]+) +[0-9]+ +[0-9]+ +/\1, /
            s/ \("[^)]*\)| <[0-9]+>|, Root: .*//g
            s/, (Window|Handle|File|Group|I.O Paradigm): "[^"]*"//g
            s/, [A-Z][A-Za-z ]*: / /g
            s/, *$//; p
        }}"#
    );
    let (mut lines, mut records) = (String::new(), String::new());
    for line in print(scratch, run, "-L 0", &script).lines() {
        match line.strip_prefix('=') {
            Some(_) if records.is_empty() => {}
            Some(call) => lines += &format!("{call}{}\n", std::mem::take(&mut records)),
            None => records += &format!("; {line}"),
        }
    }
    lines
}

#[track_caller]
pub fn assert_lines(found: &str, expected: &str) {
    let expected: String = expected.trim().lines().flat_map(|line| [line.trim(), "\n"]).collect();
    assert!(found == expected, "found\n{found}instead of\n{expected}");
}

/// Each named communicator with its members, its parent and its topology, in alphabetical order.
pub fn communicators(scratch: &Scratch, run: &Measured) -> String {
    let script = r#"s/ \("[^)]*\)//g
        s/^GROUP +([0-9]+) .*COMM_SELF.*/group;\1;self/p
        s/^GROUP +([0-9]+) .*COMM_GROUP.*Members?: (.*)/group;\1;[\2]/p
        s/^CART_TOPOLOGY .* Name: "([^"]*)".*Communicator: "([^"]+)".*/grid;\2; as \1/p
        s/, (Parent|Common Communicator): "([^"]*)".*/; from \2/
        s/, (Parent|Common Communicator): .*/;/
        s/, Group( [AB])?: "" <([0-9]+)>/ \2/g
        s/^(INTER_)?COMM .*ame: "([^"]+)" <[0-9]+> ([0-9 ]+;)/communicator;\2;\3/p"#;
    let printed = print(scratch, run, "-G", script);
    let rows =
        |kind| printed.lines().filter_map(move |line| line.strip_prefix(kind)?.split_once(';'));
    let [groups, grids]: [BTreeMap<_, _>; 2] = ["group;", "grid;"].map(|kind| rows(kind).collect());
    let mut lines: Vec<_> = rows("communicator;")
        .map(|(name, rest)| {
            let (ids, parent) = rest.split_once(';').unwrap();
            let members: Vec<_> = ids.split(' ').map(|id| groups[id]).collect();
            format!("{name}: {}{parent}{}\n", members.join(" "), grids.get(name).unwrap_or(&""))
        })
        .collect();
    lines.sort();
    lines.concat()
}
