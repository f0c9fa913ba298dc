//! `anchor.xml`, in the narrow dialect that CubeLib parses: elements and attributes have a fixed
//! order, and only `attr`, `parameter` and `dim` close themselves.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::tree::{Step, Tree};
use super::value::type_name;
use crate::cube::{Attributes, Definitions, Metric, MetricKind, ParameterValue, Region, Topology};
use crate::xml::text;

pub(super) fn write(out: &mut dyn Write, definitions: &Definitions) -> io::Result<()> {
    out.write_all(b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\">\n")?;
    attributes(out, &definitions.attributes)?;
    writeln!(out, "<metrics>")?;
    metrics(out, &definitions.metrics)?;
    writeln!(out, "</metrics>\n<program>")?;
    regions(out, &definitions.regions)?;
    call_tree(out, definitions)?;
    writeln!(out, "</program>\n<system>")?;
    system_tree(out, definitions)?;
    writeln!(out, "<topologies>")?;
    definitions.topologies.iter().try_for_each(|each| topology(out, each))?;
    writeln!(out, "</topologies>\n</system>\n</cube>")
}

fn attributes(out: &mut dyn Write, attributes: &Attributes) -> io::Result<()> {
    attributes.iter().try_for_each(|(key, value)| {
        writeln!(out, r#"<attr key="{}" value="{}"/>"#, text(key), text(value))
    })
}

fn elements(out: &mut dyn Write, elements: &[(&str, &str)]) -> io::Result<()> {
    elements.iter().try_for_each(|(tag, content)| writeln!(out, "<{tag}>{}</{tag}>", text(content)))
}

fn metrics(out: &mut dyn Write, metrics: &[Metric]) -> io::Result<()> {
    let unique_names = unique_names(metrics);
    for step in Tree::new(metrics.iter().map(|metric| metric.parent)).walk() {
        let Step::Enter(id) = step else {
            writeln!(out, "</metric>")?;
            continue;
        };
        let metric = &metrics[id];
        let kind = match metric.kind {
            MetricKind::Exclusive => "EXCLUSIVE",
            MetricKind::Inclusive => "INCLUSIVE",
            MetricKind::Simple => "SIMPLE",
            MetricKind::Derived => {
                let message =
                    format!("the derived metric {} has no expression", metric.unique_name);
                return Err(io::Error::new(io::ErrorKind::Unsupported, message));
            }
        };
        writeln!(out, r#"<metric id="{id}" type="{kind}">"#)?;
        let fields = [
            ("disp_name", metric.display_name.as_str()),
            ("uniq_name", &unique_names[id]),
            ("dtype", type_name(&metric.value_type)?),
            ("uom", &metric.unit),
            ("url", ""),
            ("descr", &metric.description),
        ];
        elements(out, &fields)?;
        attributes(out, &metric.attributes)?;
    }
    Ok(())
}

/// Names that CubePL can spell. Where two would be the same, the later one gets a number.
fn unique_names(metrics: &[Metric]) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let mut names = Vec::new();
    for metric in metrics {
        let plain = crate::cube::plain_name(&metric.unique_name);
        let mut name = plain.clone();
        let mut number = 1;
        while name.is_empty() || !taken.insert(name.clone()) {
            number += 1;
            name = format!("{plain}_{number}");
        }
        names.push(name);
    }
    names
}

fn regions(out: &mut dyn Write, regions: &[Region]) -> io::Result<()> {
    for (id, region) in regions.iter().enumerate() {
        let [begin, end] = [region.begin_line, region.end_line].map(|it| it.map_or(-1, i64::from));
        let file = text(&region.file);
        writeln!(out, r#"<region id="{id}" mod="{file}" begin="{begin}" end="{end}">"#)?;
        let fields = [
            ("name", region.name.as_str()),
            ("mangled_name", &region.mangled_name),
            ("paradigm", &region.paradigm),
            ("role", &region.role),
            ("url", ""),
            ("descr", &region.description),
        ];
        elements(out, &fields)?;
        attributes(out, &region.attributes)?;
        writeln!(out, "</region>")?;
    }
    Ok(())
}

fn call_tree(out: &mut dyn Write, Definitions { call_nodes, .. }: &Definitions) -> io::Result<()> {
    for step in Tree::new(call_nodes.iter().map(|node| node.parent)).walk() {
        let Step::Enter(id) = step else {
            writeln!(out, "</cnode>")?;
            continue;
        };
        writeln!(out, r#"<cnode id="{id}" calleeId="{}">"#, call_nodes[id].region)?;
        for (key, value) in &call_nodes[id].parameters {
            let (kind, value) = match value {
                ParameterValue::Numeric(number) => ("numeric", number),
                ParameterValue::Text(text) => ("string", text),
            };
            let (key, value) = (text(key), text(value));
            writeln!(out, r#"<parameter partype="{kind}" parkey="{key}" parvalue="{value}"/>"#)?;
        }
    }
    Ok(())
}

/// Writes nodes, groups and locations as one tree, in which they are numbered in this order.
fn system_tree(out: &mut dyn Write, definitions: &Definitions) -> io::Result<()> {
    let Definitions { system_nodes: nodes, location_groups: groups, locations, .. } = definitions;
    let (first_group, first_location) = (nodes.len(), nodes.len() + groups.len());
    let parents = (nodes.iter().map(|node| node.parent))
        .chain(groups.iter().map(|group| Some(group.system_node)))
        .chain(locations.iter().map(|location| Some(first_group + location.group)));

    for step in Tree::new(parents).walk() {
        match step {
            Step::Enter(id) if id < first_group => {
                writeln!(out, r#"<systemtreenode Id="{id}">"#)?;
                elements(out, &[("name", &nodes[id].name), ("class", &nodes[id].class)])?;
                attributes(out, &nodes[id].attributes)?;
            }
            Step::Enter(id) if id < first_location => {
                let group = &groups[id - first_group];
                writeln!(out, r#"<locationgroup Id="{}">"#, id - first_group)?;
                let rank = group.rank.to_string();
                elements(out, &[("name", &group.name), ("rank", &rank), ("type", &group.kind)])?;
                attributes(out, &group.attributes)?;
            }
            Step::Enter(id) => {
                let thread = &locations[id - first_location];
                writeln!(out, r#"<location Id="{}">"#, id - first_location)?;
                let rank = thread.rank.to_string();
                elements(out, &[("name", &thread.name), ("rank", &rank), ("type", &thread.kind)])?;
                attributes(out, &thread.attributes)?;
            }
            Step::Leave(id) if id < first_group => writeln!(out, "</systemtreenode>")?,
            Step::Leave(id) if id < first_location => writeln!(out, "</locationgroup>")?,
            Step::Leave(_) => writeln!(out, "</location>")?,
        }
    }
    Ok(())
}

fn topology(out: &mut dyn Write, topology: &Topology) -> io::Result<()> {
    let Topology { name, dimensions, coordinates } = topology;
    writeln!(out, r#"<cart name="{}" ndims="{}">"#, text(name), dimensions.len())?;
    for axis in dimensions {
        let (name, size, periodic) = (text(&axis.name), axis.size, axis.periodic);
        writeln!(out, r#"<dim name="{name}" size="{size}" periodic="{periodic}"/>"#)?;
    }
    for (location, position) in coordinates {
        let position: Vec<String> = position.iter().map(u64::to_string).collect();
        writeln!(out, r#"<coord locId="{location}">{}</coord>"#, position.join(" "))?;
    }
    writeln!(out, "</cart>")
}
