//! A C++ function's name, taken apart.

use super::is_word;
use super::type_parser::{Binding, TypeParser};
use super::types::{self, ANONYMOUS, Component, Dialect, Type};

/// The operators that could be taken for the brackets of template arguments, longest first.
const ANGLED_OPERATORS: [&str; 11] =
    ["<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"];

#[derive(Clone, Debug)]
pub struct Signature {
    return_type: Option<Vec<Type>>,
    scope: Vec<Component>,
    name: String,
    /// Its own template arguments. GCC's list goes on with those of its class, and with typedefs.
    arguments: Vec<Type>,
    parameters: Vec<Type>,
    qualifiers: String,
    is_declaration: bool,
}

impl Signature {
    pub fn parse(text: &str) -> Option<Self> {
        let text = without_abi_tags(text)
            .replace("(anonymous namespace)", ANONYMOUS)
            .replace("{anonymous}", ANONYMOUS);
        let (text, bindings) = match text.split_once(" [with ") {
            Some((text, bindings)) => (text, Some(bindings.strip_suffix(']')?)),
            None => (text.as_str(), None),
        };
        let (head, qualifiers) = text.rsplit_once(')')?;
        let (head, parameters) = head.split_at(last_unclosed(head, '(', ')')?);
        let (before, name, own_arguments) = split_name(head)?;
        let (return_type, scope) = before.split_at(last_outer_blank(before).unwrap_or(0));
        let scope = scope.trim_start().trim_end_matches("::");

        let mut parser = TypeParser::default();
        let arguments = match bindings {
            Some(bindings) => bind(bindings, scope, &mut parser)?,
            None => parser.types(own_arguments.unwrap_or_default())?,
        };
        let has_return_type = !return_type.is_empty();
        let return_type = return_type.trim_start_matches("static ");
        Some(Self {
            return_type: parser.types(return_type).filter(|_| has_return_type),
            scope: parser.types(scope)?.pop().unwrap_or_default().path,
            name: name.to_owned(),
            arguments,
            parameters: parser.types(&parameters[1..])?.into_iter().filter_map(passed).collect(),
            qualifiers: qualifiers.to_owned(),
            is_declaration: bindings.is_some() || has_return_type && own_arguments.is_none(),
        })
    }

    /// Without scope, template arguments or parameters.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it has more than a symbol could tell, and so is in GCC's spelling.
    pub fn is_declaration(&self) -> bool {
        self.is_declaration
    }

    pub fn may_be_c(&self) -> bool {
        self.is_declaration && self.scope.is_empty() && self.arguments.is_empty()
    }

    /// The return type plays no part, since no two functions differ in that alone.
    pub fn may_be(&self, other: &Self) -> bool {
        self.name == other.name
            && self.qualifiers == other.qualifiers
            && self.scope.len() == other.scope.len()
            && types::may_be_same_path(&self.scope, &other.scope)
            && self.arguments.is_empty() == other.arguments.is_empty()
            && types::may_begin_alike(&self.arguments, &other.arguments)
            && types::may_be_same_list(&self.parameters, &other.parameters)
    }

    /// GCC's spelling lacks the return type here, and the names of template parameters.
    pub fn spelled(&self, dialect: Dialect) -> String {
        let mut out = String::new();
        let has_arguments = dialect == Dialect::Demangler && !self.arguments.is_empty();
        if let Some(return_type) = self.return_type.as_ref().filter(|_| has_arguments) {
            types::print_list(return_type, dialect, &mut out);
            out.push(' ');
        }
        types::print_path(&self.scope, dialect, &mut out);
        out.extend([if self.scope.is_empty() { "" } else { "::" }, &self.name]);
        if has_arguments {
            types::print_arguments(&self.arguments, dialect, &mut out);
        }
        out.push('(');
        types::print_list(&self.parameters, dialect, &mut out);
        out + ")" + &self.qualifiers
    }
}

/// Reads `U = float; T = long int`, and returns the values that are the function's own: those
/// before the first that its class has.
fn bind<'a>(text: &'a str, scope: &str, parser: &mut TypeParser<'a>) -> Option<Vec<Type>> {
    let of_class: std::collections::HashSet<_> = scope.split(|next| !is_word(next)).collect();
    let (mut own, mut is_own) = (Vec::new(), true);
    for binding in text.split("; ") {
        let (parameter, value) = binding.split_once(" = ")?;
        let name = parameter.rsplit([' ', '.']).next()?;
        let pack = value.strip_prefix('{').and_then(|pack| pack.strip_suffix('}'));
        let types = TypeParser::default().types(pack.unwrap_or(value))?;
        is_own &= !of_class.contains(name);
        if is_own {
            own.extend_from_slice(&types);
        }
        parser.bindings.insert(name, Binding { types, length: value.len() });
    }
    Some(own)
}

/// A parameter as the symbol has it: not `void`, and not `const` itself.
fn passed(mut parameter: Type) -> Option<Type> {
    if parameter.declarator.is_empty() {
        parameter.is_const = false;
        return (parameter.path.first()?.name != "void").then_some(parameter);
    }
    Some(parameter)
}

/// What is before the unqualified name, that name, and its template arguments.
fn split_name(head: &str) -> Option<(&str, &str, Option<&str>)> {
    let is_operator = |&(at, word): &(usize, &str)| {
        !head[..at].ends_with(is_word) && !head[at + word.len()..].starts_with(is_word)
    };
    if let Some((start, word)) = head.rmatch_indices("operator").find(is_operator) {
        let symbol = &head[start + word.len()..];
        let angled = ANGLED_OPERATORS.iter().find(|angled| symbol.starts_with(**angled));
        let length = match angled {
            Some(angled) => angled.len(),
            None if symbol.starts_with(' ') => symbol.len(),
            None => symbol.find('<').unwrap_or(symbol.len()),
        };
        let (name, rest) = head[start..].split_at(word.len() + length);
        let arguments = rest.trim_start().strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        return Some((&head[..start], name, arguments));
    }
    let (head, arguments) = match head.strip_suffix('>') {
        Some(open) => {
            let start = last_unclosed(open, '<', '>')?;
            (&open[..start], Some(&open[start + 1..]))
        }
        None => (head, None),
    };
    let before = head.trim_end_matches(|last| is_word(last) || last == '~');
    (before.len() < head.len()).then(|| (before, &head[before.len()..], arguments))
}

fn last_unclosed(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 1;
    text.rfind(|next| {
        depth += i32::from(next == close) - i32::from(next == open);
        depth == 0
    })
}

/// The last blank outside angle brackets.
pub fn last_outer_blank(text: &str) -> Option<usize> {
    let mut depth = 0;
    let outer = text.char_indices().filter(|&(_, next)| {
        depth += i32::from(next == '<') - i32::from(next == '>');
        depth == 0 && next == ' '
    });
    outer.fold(None, |_, (at, _)| Some(at))
}

fn without_abi_tags(text: &str) -> String {
    let mut pieces = text.split("[abi:");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| text + piece.split_once(']').unwrap_or_default().1)
}
