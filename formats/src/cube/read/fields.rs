//! Where each part of `anchor.xml` goes in a definition.

use super::elements::Open;
use super::xml::{Element, Flaw};
use crate::cube::model::*;

pub(super) fn metric(element: &Element, parent: Option<usize>) -> Result<Metric, Flaw> {
    let kind = match element.optional("type")?.as_deref() {
        None | Some("EXCLUSIVE") => MetricKind::Exclusive,
        Some("INCLUSIVE") => MetricKind::Inclusive,
        Some("SIMPLE") => MetricKind::Simple,
        Some(other) if other.contains("DERIVED") => MetricKind::Derived,
        Some(_) => return Err(Flaw("a <metric> has an unknown type".into())),
    };
    Ok(Metric {
        parent,
        unique_name: String::new(),
        display_name: String::new(),
        kind,
        value_type: ValueType::Other(String::new()),
        unit: String::new(),
        description: String::new(),
        attributes: Attributes::new(),
    })
}

pub(super) fn region(element: &Element) -> Result<Region, Flaw> {
    let line = |key| Ok::<_, Flaw>(element.optional(key)?.and_then(|text| text.parse().ok()));
    Ok(Region {
        file: element.string("mod")?,
        begin_line: line("begin")?,
        end_line: line("end")?,
        ..Region::default()
    })
}

pub(super) fn value_type(name: &str) -> ValueType {
    match name {
        "DOUBLE" | "FLOAT" => ValueType::Double,
        "MINDOUBLE" => ValueType::MinDouble,
        "MAXDOUBLE" => ValueType::MaxDouble,
        "UINT64" | "UNSIGNED INTEGER" => ValueType::Unsigned(8),
        "UINT32" | "UNSIGNED INT" => ValueType::Unsigned(4),
        "UINT16" | "UNSIGNED SHORT INT" => ValueType::Unsigned(2),
        "UINT8" | "CHAR" => ValueType::Unsigned(1),
        "INT64" | "INTEGER" | "SIGNED INTEGER" => ValueType::Signed(8),
        "INT32" | "INT" | "SIGNED INT" => ValueType::Signed(4),
        "INT16" | "SHORT INT" | "SIGNED SHORT INT" => ValueType::Signed(2),
        "INT8" => ValueType::Signed(1),
        "TAU_ATOMIC" => ValueType::TauAtomic,
        other => ValueType::Other(other.into()),
    }
}

/// The field that takes the text of the element `name`.
pub(super) fn text_field<'a>(
    found: &'a mut Definitions,
    parent: Open,
    name: &str,
) -> Option<&'a mut String> {
    Some(match (parent, name) {
        (Open::Metric(at), "disp_name") => &mut found.metrics[at].display_name,
        (Open::Metric(at), "uniq_name") => &mut found.metrics[at].unique_name,
        (Open::Metric(at), "uom") => &mut found.metrics[at].unit,
        (Open::Metric(at), "descr") => &mut found.metrics[at].description,
        (Open::Region(at), "name") => &mut found.regions[at].name,
        (Open::Region(at), "mangled_name") => &mut found.regions[at].mangled_name,
        (Open::Region(at), "paradigm") => &mut found.regions[at].paradigm,
        (Open::Region(at), "role") => &mut found.regions[at].role,
        (Open::Region(at), "descr") => &mut found.regions[at].description,
        (Open::SystemNode(at), "name") => &mut found.system_nodes[at].name,
        (Open::SystemNode(at), "class") => &mut found.system_nodes[at].class,
        (Open::Group(at), "name") => &mut found.location_groups[at].name,
        (Open::Group(at), "type") => &mut found.location_groups[at].kind,
        (Open::Location(at), "name") => &mut found.locations[at].name,
        (Open::Location(at), "type") => &mut found.locations[at].kind,
        _ => return None,
    })
}

/// Reads an element whose content is all in its attributes.
pub(super) fn read_empty_element(
    found: &mut Definitions,
    parent: Open,
    element: &Element,
) -> Result<(), Flaw> {
    match (parent, element.name()) {
        (Open::CallNode(at), "parameter") => {
            let value = match element.optional("partype")?.as_deref() {
                Some("numeric") => ParameterValue::Numeric(element.string("parvalue")?),
                _ => ParameterValue::Text(element.string("parvalue")?),
            };
            found.call_nodes[at].parameters.push((element.string("parkey")?, value));
        }
        (Open::Topology(at), "dim") => found.topologies[at].dimensions.push(Dimension {
            name: element.string("name")?,
            size: element.number("size")?,
            periodic: element.string("periodic")? == "true",
        }),
        (_, "attr") => {
            if let Some(attributes) = attributes(found, parent) {
                attributes.push((element.string("key")?, element.string("value")?));
            }
        }
        _ => {}
    }
    Ok(())
}

fn attributes(found: &mut Definitions, parent: Open) -> Option<&mut Attributes> {
    Some(match parent {
        Open::Cube => &mut found.attributes,
        Open::Metric(at) => &mut found.metrics[at].attributes,
        Open::Region(at) => &mut found.regions[at].attributes,
        Open::SystemNode(at) => &mut found.system_nodes[at].attributes,
        Open::Group(at) => &mut found.location_groups[at].attributes,
        Open::Location(at) => &mut found.locations[at].attributes,
        _ => return None,
    })
}
