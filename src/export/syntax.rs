//! Values as the constants of C or of Rust.

use super::value::{Item, Value};

const LINE_WIDTH: usize = 120;
/// What a short array leaves free on its line, for a field's name or a comment.
const LABEL_WIDTH: usize = 16;
/// Starts the names of static constants in C, so that no prefix can make one clash with a type.
const PRIVATE: &str = "lapwing_model_";
pub const INDENT: &str = "    ";

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Rust,
}

impl Language {
    fn either<T>(self, c: T, rust: T) -> T {
        if self == Self::C { c } else { rust }
    }

    /// The fewest digits that read back as the same bits.
    pub fn number(self, value: f32) -> String {
        let sign = if value < 0.0 { "-" } else { "" };
        match value {
            _ if value.is_nan() => self.either("NAN", "f32::NAN").into(),
            _ if value.is_infinite() => format!("{sign}{}", self.either("INFINITY", "f32::INFINITY")),
            _ => format!("{value:?}{}", self.either("f", "")),
        }
    }

    pub fn comment(self, text: &str) -> String {
        if self == Self::C { format!("/* {text} */") } else { format!("// {text}") }
    }

    /// The definitions of the items, each after those of the constants that it refers to.
    pub fn constants(self, items: &[Item]) -> String {
        let mut writer = Writer { language: self, text: String::new() };
        items.iter().for_each(|item| writer.define(&item.name, Some(&item.about), &item.value));
        writer.text
    }

    /// The type of a value, or of an array's innermost elements, and the array's lengths from the outermost.
    pub fn type_of(self, value: &Value) -> (String, Vec<usize>) {
        let array_of = |element: &str| (element.into(), vec![value.len()]);
        match value {
            Value::Struct(name, _) => (self.either(format!("lapwing_{}", name.c), name.rust.into()), Vec::new()),
            Value::Codes(_) => array_of(self.either("int8_t", "i8")),
            Value::Counts(_) => array_of(self.either("uint16_t", "usize")),
            Value::List(elements) => {
                let (element, lengths) = self.type_of(&elements[0]);
                (element, [vec![value.len()], lengths].concat())
            }
            Value::Runs(runs) => {
                let (element, mut lengths) = self.type_of(&runs[0].1);
                lengths[0] = value.len();
                (element, lengths)
            }
            _ => array_of(self.either("float", "f32")),
        }
    }
}

/// Appends elements, each with its comma, as many to a line as fit.
pub fn wrap(text: &mut String, indent: &str, elements: impl IntoIterator<Item = String>) {
    let mut line = String::new();
    for element in elements {
        if !line.is_empty() && indent.len() + line.len() + element.len() + 1 > LINE_WIDTH {
            *text += &format!("{indent}{}\n", line.trim_end());
            line.clear();
        }
        line += &element;
        line += ", ";
    }
    if !line.is_empty() {
        *text += &format!("{indent}{}\n", line.trim_end());
    }
}

struct Writer {
    language: Language,
    text: String,
}

impl Writer {
    /// A constant with words `about` it is public.
    fn define(&mut self, name: &str, about: Option<&str>, value: &Value) {
        let body = self.expression(value, "");
        let (element, lengths) = self.language.type_of(value);
        let head = if self.language == Language::C {
            let lengths: String = lengths.iter().map(|length| format!("[{length}]")).collect();
            let (storage, prefix) = if about.is_some() { ("", "lapwing_") } else { ("static ", PRIVATE) };
            format!("{storage}const {element} {prefix}{name}{lengths}")
        } else {
            let whole = lengths.iter().rfold(element, |inner, length| format!("[{inner}; {length}]"));
            let opening = about.map(|about| format!("/// {about}\npub ")).unwrap_or_default();
            format!("{opening}static {}: {whole}", name.to_uppercase())
        };
        self.text += &format!("\n{head} = {body};\n");
    }

    fn expression(&mut self, value: &Value, indent: &str) -> String {
        let (language, inner) = (self.language, &format!("{indent}{INDENT}"));
        let [open, close] = language.either(["{", "}"], ["[", "]"]);
        match value {
            Value::Number(number) => language.number(*number),
            Value::Count(count) => count.to_string(),
            Value::Flag(flag) => flag.to_string(),
            Value::Variant(of, variant) => {
                language.either(format!("lapwing_{of}_{variant}").to_uppercase(), format!("{of}::{variant}"))
            }
            Value::Numbers(_) | Value::Codes(_) | Value::Counts(_) | Value::List(_) => {
                let elements = self.elements(value, inner);
                // At the top, a whole declaration stands in front of it.
                let room = if indent.is_empty() { LINE_WIDTH / 3 } else { LINE_WIDTH - indent.len() - LABEL_WIDTH };
                one_line(&elements, room).map_or_else(
                    || {
                        let mut lines = String::new();
                        wrap(&mut lines, inner, elements);
                        format!("{open}\n{lines}{indent}{close}")
                    },
                    |line| format!("{open}{line}{close}"),
                )
            }
            Value::Runs(runs) => format!("{open}\n{}{indent}{close}", self.runs(runs, inner)),
            Value::Struct(name, fields) => {
                let lines: String = fields.iter().map(|(name, field)| self.field(name, field, inner)).collect();
                let name = name.rust.split('<').next().unwrap_or_default();
                format!("{}{{\n{lines}{indent}}}", language.either(String::new(), format!("{name} ")))
            }
            Value::Shared(_, shared) if shared.len() == 0 => language.either("NULL", "&[]").into(),
            Value::Shared(name, shared) => {
                self.define(name, None, shared);
                match (language, &**shared) {
                    (Language::Rust, _) => format!("&{}", name.to_uppercase()),
                    (Language::C, Value::Struct(..)) => format!("&{PRIVATE}{name}"),
                    (Language::C, Value::Counts(counts)) => format!("{PRIVATE}{name}, {}", counts.len()),
                    (Language::C, _) => format!("{PRIVATE}{name}"),
                }
            }
            Value::Optional(_, None) => language.either("NULL", "None").into(),
            Value::Optional(name, Some(present)) => {
                self.define(name, None, present);
                language.either(format!("&{PRIVATE}{name}"), format!("Some({})", name.to_uppercase()))
            }
            Value::Exact(values) => {
                let values = self.expression(values, inner);
                language.either(format!("{{{values}, NULL, NULL}}"), format!("Weights::Exact({values})"))
            }
            Value::Int8(parts) => {
                let [codes, scales] = parts.each_ref().map(|part| self.expression(part, inner));
                let in_rust = format!("Weights::Int8 {{ codes: {codes}, scales: {scales} }}");
                language.either(format!("{{NULL, {codes}, {scales}}}"), in_rust)
            }
        }
    }

    /// C++ has no designated initialisers before C++20, so in C a field's name is a comment.
    fn field(&mut self, name: &str, value: &Value, indent: &str) -> String {
        let label = self.language.either(format!("/* {name} */"), format!("{name}:"));
        format!("{indent}{label} {},\n", self.expression(value, indent))
    }

    /// Each run has its comment behind it if all fit on a line each, and otherwise above it.
    fn runs(&mut self, runs: &[(String, Value)], indent: &str) -> String {
        let language = self.language;
        let runs: Vec<_> =
            runs.iter().map(|(label, run)| (language.comment(label), self.elements(run, indent))).collect();
        let short = |(comment, elements): &(String, Vec<String>)| {
            let line = one_line(elements, LINE_WIDTH.saturating_sub(indent.len() + comment.len() + 2))?;
            Some(format!("{indent}{line}, {comment}\n"))
        };
        runs.iter().map(short).collect::<Option<String>>().unwrap_or_else(|| {
            let mut lines = String::new();
            for (comment, elements) in runs {
                lines += &format!("{indent}{comment}\n");
                wrap(&mut lines, indent, elements);
            }
            lines
        })
    }

    fn elements(&mut self, array: &Value, indent: &str) -> Vec<String> {
        match array {
            Value::Numbers(values) => values.iter().map(|&value| self.language.number(value)).collect(),
            Value::Codes(codes) => codes.iter().map(i8::to_string).collect(),
            Value::Counts(counts) => counts.iter().map(usize::to_string).collect(),
            Value::List(elements) => elements.iter().map(|element| self.expression(element, indent)).collect(),
            single => vec![self.expression(single, indent)],
        }
    }
}

fn one_line(elements: &[String], room: usize) -> Option<String> {
    let length: usize = elements.iter().map(|element| element.len() + 2).sum();
    (length <= room + 2).then(|| elements.join(", ")).filter(|line| !line.contains('\n'))
}
