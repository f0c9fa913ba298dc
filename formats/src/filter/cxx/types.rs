//! C++ types: whether two may be the same, and how each tool prints one.

/// The name of every anonymous namespace.
pub const ANONYMOUS: &str = "$anonymous";

/// The demangler's spelling, and GCC's.
const INTEGERS: [(&str, &str); 7] = [
    ("short", "short int"),
    ("unsigned short", "short unsigned int"),
    ("long", "long int"),
    ("unsigned long", "long unsigned int"),
    ("long long", "long long int"),
    ("unsigned long long", "long long unsigned int"),
    ("unsigned __int128", "__int128 unsigned"),
];

/// The typedefs of the C library, on 64-bit Linux.
const TYPEDEFS: [(&str, &[&str]); 8] = [
    ("signed char", &["int8_t"]),
    ("unsigned char", &["uint8_t"]),
    ("short", &["int16_t"]),
    ("unsigned short", &["uint16_t"]),
    ("int", &["int32_t"]),
    ("unsigned int", &["uint32_t"]),
    ("long", &["int64_t", "ptrdiff_t", "ssize_t", "intptr_t"]),
    ("unsigned long", &["uint64_t", "size_t", "uintptr_t"]),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Gcc,
    Demangler,
}

/// A type, or the value of a template argument.
#[derive(Clone, Debug, Default)]
pub struct Type {
    pub is_const: bool,
    pub is_volatile: bool,
    /// A fundamental type is one component, in the demangler's spelling.
    pub path: Vec<Component>,
    pub declarator: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Component {
    pub name: String,
    pub arguments: Option<Vec<Type>>,
}

#[derive(Clone, Debug)]
pub enum Part {
    /// `*`, `&`, `&&`, ` const`, `[3]` and the like.
    Mark(String),
    Parentheses(Vec<Type>),
}

pub fn is_fundamental(word: &str) -> bool {
    let words = "void bool char short int long signed unsigned float double __int128 wchar_t";
    words.split(' ').any(|known| known == word)
}

pub fn in_demanglers_spelling(fundamental: String) -> String {
    let known = INTEGERS.iter().find(|(_, gcc)| *gcc == fundamental);
    known.map_or(fundamental, |(demangler, _)| (*demangler).to_owned())
}

impl Type {
    /// GCC resolves the typedefs in template arguments, but may leave a parameter's name there.
    fn may_be(&self, other: &Self, is_template_argument: bool) -> bool {
        let same_part = |pair: (&Part, &Part)| match pair {
            (Part::Mark(one), Part::Mark(other)) => one == other,
            (Part::Parentheses(one), Part::Parentheses(other)) => may_be_same_list(one, other),
            _ => false,
        };
        // A typedef may hide a part of the declarator, so they are compared from the end.
        let mut parts = self.declarator.iter().rev().zip(other.declarator.iter().rev());
        if !parts.all(same_part) {
            return false;
        }
        let may_hide = |alias: &Self, real: &Self| {
            (alias.is_named_like_a_typedef() || alias.is_beside_template(real))
                && (!is_template_argument
                    || alias.path.len() == 1 && !alias.name().starts_with(char::is_lowercase))
                && alias.name() != real.name()
                && (alias.declarator.len() < real.declarator.len()
                    || alias.declarator.len() == real.declarator.len()
                        && (alias.is_const == real.is_const || alias.declarator.is_empty()))
                && (!real.is_named_like_a_typedef() || real.has_arguments())
        };
        may_hide(self, other)
            || may_hide(other, self)
            || (self.is_const, self.is_volatile, self.declarator.len())
                == (other.is_const, other.is_volatile, other.declarator.len())
                && self.name() == other.name()
                && (is_fundamental_name(self.name()) || may_be_same_path(&self.path, &other.path))
    }

    fn name(&self) -> &str {
        let name = self.path.last().map_or("", |last| last.name.as_str());
        TYPEDEFS.iter().find(|(_, names)| names.contains(&name)).map_or(name, |(real, _)| real)
    }

    fn has_arguments(&self) -> bool {
        self.path.last().is_some_and(|last| last.arguments.is_some())
    }

    /// As `Eigen::VectorXd` is beside `Eigen::Matrix<...>`.
    fn is_beside_template(&self, other: &Self) -> bool {
        let is_beside =
            matches!((&*self.path, &*other.path), ([one, _], [other, _]) if one.name == other.name);
        is_beside && !self.has_arguments() && other.has_arguments()
    }

    /// Nothing tells what `Real_t` stands for, or that it is a typedef, but its name.
    fn is_named_like_a_typedef(&self) -> bool {
        let name = self.name();
        let is_capitals = name.len() > 1 && !name.contains(char::is_lowercase);
        let is_usual = ["_t", "Type", "Real", "Scalar", "Index", "Int", "Float", "Size", "Ptr"]
            .iter()
            .any(|end| name.ends_with(end));
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && !is_fundamental_name(name)
            && !["true", "false"].contains(&name)
            && !self.has_arguments()
            && (!name.starts_with(char::is_uppercase) || is_capitals || is_usual)
    }

    pub fn print(&self, dialect: Dialect, out: &mut String) {
        let qualifiers = [(self.is_const, "const"), (self.is_volatile, "volatile")];
        let qualifiers = qualifiers.into_iter().filter_map(|(has, word)| has.then_some(word));
        if dialect == Dialect::Gcc {
            qualifiers.clone().for_each(|word| out.extend([word, " "]));
        }
        print_path(&self.path, dialect, out);
        if dialect == Dialect::Demangler {
            qualifiers.for_each(|word| out.extend([" ", word]));
        }
        for part in &self.declarator {
            match part {
                Part::Mark(mark) => out.push_str(mark),
                Part::Parentheses(types) => {
                    out.push_str(if out.ends_with([')', '<', ' ']) { "(" } else { " (" });
                    print_list(types, dialect, out);
                    out.push(')');
                }
            }
        }
    }
}

fn is_fundamental_name(name: &str) -> bool {
    name.split(' ').all(is_fundamental)
}

pub fn may_be_same_list(one: &[Type], other: &[Type]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| one.may_be(other, false))
}

/// GCC leaves out template arguments that have their default.
pub fn may_begin_alike(one: &[Type], other: &[Type]) -> bool {
    one.iter().zip(other).all(|(one, other)| one.may_be(other, true))
}

/// Compares from the end, since GCC leaves out the namespace that it is in.
pub fn may_be_same_path(one: &[Component], other: &[Component]) -> bool {
    one.iter().rev().zip(other.iter().rev()).all(|(one, other)| {
        let arguments = one.arguments.as_ref().zip(other.arguments.as_ref());
        one.name == other.name && arguments.is_none_or(|(one, other)| may_begin_alike(one, other))
    })
}

pub fn print_list(types: &[Type], dialect: Dialect, out: &mut String) {
    for (index, one) in types.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        one.print(dialect, out);
    }
}

pub fn print_arguments(types: &[Type], dialect: Dialect, out: &mut String) {
    out.push('<');
    print_list(types, dialect, out);
    out.push_str(if out.ends_with('>') { " >" } else { ">" });
}

pub fn print_path(path: &[Component], dialect: Dialect, out: &mut String) {
    for (index, Component { name, arguments }) in path.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "::" });
        let integer = INTEGERS.iter().find(|(demangler, _)| demangler == name);
        out.push_str(match (dialect, name.as_str()) {
            (Dialect::Gcc, ANONYMOUS) => "{anonymous}",
            (Dialect::Demangler, ANONYMOUS) => "(anonymous namespace)",
            (Dialect::Gcc, name) => integer.map_or(name, |(_, gcc)| gcc),
            (Dialect::Demangler, name) => name,
        });
        if let Some(arguments) = arguments {
            print_arguments(arguments, dialect, out);
        }
    }
}
