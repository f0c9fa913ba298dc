//! Reads types in either spelling, and puts template arguments in their parameters' place.

use std::collections::HashMap;

use super::is_word;
use super::types::{Component, Part, Type, in_demanglers_spelling, is_fundamental};

const DEEPEST_NESTING: usize = 32;
/// How much text the arguments put in may come to, so that a short name cannot make a huge one.
const MOST_SUBSTITUTED: usize = 1 << 16;

/// The value of a template parameter: one type, or any number for a pack.
pub struct Binding {
    pub types: Vec<Type>,
    pub length: usize,
}

#[derive(Default)]
pub struct TypeParser<'a> {
    pub bindings: HashMap<&'a str, Binding>,
    rest: &'a str,
    depth: usize,
    substituted: usize,
}

impl<'a> TypeParser<'a> {
    /// All of `text`, as types with commas between them.
    pub fn types(&mut self, text: &'a str) -> Option<Vec<Type>> {
        (self.rest, self.depth) = (text, 0);
        self.list().filter(|_| self.rest.is_empty())
    }

    fn list(&mut self) -> Option<Vec<Type>> {
        self.depth += 1;
        let mut types = Vec::new();
        while self.depth <= DEEPEST_NESTING {
            self.rest = self.rest.trim_start();
            if !self.rest.is_empty() && !self.rest.starts_with([')', '>']) {
                let written = self.one()?;
                self.substitute(written, &mut types)?;
            }
            if !self.eat(",") {
                self.depth -= 1;
                return Some(types);
            }
        }
        None
    }

    fn list_until(&mut self, end: &str) -> Option<Vec<Type>> {
        self.list().filter(|_| self.eat(end))
    }

    /// If an expression is among them, they are taken for left out, and so match any.
    fn template_arguments(&mut self) -> Option<Vec<Type>> {
        let (start, depth) = (self.rest, self.depth);
        self.list_until(">").or_else(|| {
            let (mut angles, mut parentheses) = (1, 0);
            let (_, rest) = start.split_once(|next| {
                parentheses += i32::from(next == '(') - i32::from(next == ')');
                if parentheses == 0 {
                    angles += i32::from(next == '<') - i32::from(next == '>');
                }
                angles == 0
            })?;
            (self.rest, self.depth) = (rest, depth);
            Some(Vec::new())
        })
    }

    fn one(&mut self) -> Option<Type> {
        let mut parsed = Type::default();
        let mut fundamental = Vec::new();
        while let Some(word) = self.word() {
            match word {
                "const" => parsed.is_const = true,
                "volatile" => parsed.is_volatile = true,
                "typename" => {}
                _ if is_fundamental(word) => fundamental.push(word),
                _ if parsed.path.is_empty() => parsed.path = self.path(word)?,
                _ => return None,
            }
        }
        if !fundamental.is_empty() {
            let name = in_demanglers_spelling(fundamental.join(" "));
            parsed.path = vec![Component { name, arguments: None }];
        }
        while let Some(part) = self.part() {
            parsed.declarator.push(part?);
        }
        Some(parsed)
    }

    fn path(&mut self, mut name: &'a str) -> Option<Vec<Component>> {
        if name.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
            name = name.trim_end_matches(['u', 'l']);
        }
        let mut path = Vec::new();
        loop {
            let arguments = if self.eat("<") { Some(self.template_arguments()?) } else { None };
            // The inline namespaces of libstdc++ and libc++ are in the symbol alone.
            if !["__cxx11", "__1"].contains(&name) {
                path.push(Component { name: name.to_owned(), arguments });
            }
            if !self.eat("::") {
                return Some(path);
            }
            name = self.word()?;
        }
    }

    /// `None` at the end of the declarator, and `Some(None)` if it is malformed.
    fn part(&mut self) -> Option<Option<Part>> {
        if self.eat("(") {
            return Some(self.list_until(")").map(Part::Parentheses));
        }
        let mark = if self.eat("[") {
            let Some((size, rest)) = self.rest.split_once(']') else { return Some(None) };
            self.rest = rest;
            format!("[{size}]")
        } else if let Some(mark) = ["*", "&&", "&", "..."].into_iter().find(|mark| self.eat(mark)) {
            mark.to_owned()
        } else {
            format!(" {}", self.word()?)
        };
        Some(Some(Part::Mark(mark)))
    }

    fn substitute(&mut self, mut written: Type, types: &mut Vec<Type>) -> Option<()> {
        if let [first, _, ..] = written.path.as_slice()
            && let Some([value]) = self.bindings.get(first.name.as_str()).map(|it| &*it.types)
        {
            // Of `T::Member`. Paths are compared from the end, so the value's last name is enough.
            let name = value.path.last()?.name.clone();
            self.substituted += name.len();
            written.path[0].name = name;
        }
        let binding = match written.path.as_slice() {
            [Component { name, arguments: None }] => self.bindings.get(name.as_str()),
            _ => None,
        };
        let Some(binding) = binding else {
            types.push(written);
            return (self.substituted <= MOST_SUBSTITUTED).then_some(());
        };
        self.substituted += binding.length + binding.types.len() * written.declarator.len();
        (self.substituted <= MOST_SUBSTITUTED)
            .then(|| types.extend(binding.types.iter().map(|value| applied(&written, value))))
    }

    fn word(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let rest = text.strip_prefix('-').unwrap_or(text).trim_start_matches(is_word);
        self.rest = rest;
        Some(&text[..text.len() - rest.len()]).filter(|word| !word.is_empty())
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }
}

/// `const T&` with `char*` for `T` is `char* const&`.
fn applied(written: &Type, value: &Type) -> Type {
    let is_reference = |part: &Part| matches!(part, Part::Mark(mark) if mark.starts_with('&'));
    let mut result = value.clone();
    if value.declarator.last().is_some_and(is_reference) {
        return result;
    }
    if value.declarator.is_empty() {
        result.is_const |= written.is_const;
        result.is_volatile |= written.is_volatile;
    } else if written.is_const {
        result.declarator.push(Part::Mark(" const".to_owned()));
    }
    let is_expansion = |part: &&Part| matches!(part, Part::Mark(mark) if mark == "...");
    result.declarator.extend(written.declarator.iter().filter(|part| !is_expansion(part)).cloned());
    result
}
