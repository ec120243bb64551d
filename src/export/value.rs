//! A model's data, apart from any language. Structs have the fields of those in `onboard`, in the same order.

use std::fmt::Debug;

/// The size of a number, a pointer, or at most an enum on a 32-bit processor.
const WORD_BYTES: usize = 4;

#[derive(Clone, Copy)]
pub struct Type {
    /// Without the prefix. It is empty for a struct that is only ever part of another.
    pub c: &'static str,
    /// With its lifetime, if it has one.
    pub rust: &'static str,
}

pub enum Value<'a> {
    Number(f32),
    Count(usize),
    Flag(bool),
    /// An enum's name, and its variant's.
    Variant(&'static str, String),
    Numbers(&'a [f32]),
    Codes(&'a [i8]),
    Counts(&'a [usize]),
    List(Vec<Value<'a>>),
    /// Arrays end to end, as one array with a comment on each part.
    Runs(Vec<(String, Value<'a>)>),
    Struct(Type, Vec<(&'static str, Value<'a>)>),
    /// A reference to a constant of that name.
    Shared(String, Box<Value<'a>>),
    /// A constant of that name that may be absent.
    Optional(String, Option<Box<Value<'a>>>),
    /// `Weights`: the exact values, or the codes and the scales.
    Exact(Box<Value<'a>>),
    Int8(Box<[Value<'a>; 2]>),
}

impl<'a> Value<'a> {
    pub fn variant(of: &'static str, variant: impl Debug) -> Self {
        Self::Variant(of, format!("{variant:?}"))
    }

    /// A struct that needs no name of its own in C.
    pub fn part(rust: &'static str, fields: Vec<(&'static str, Self)>) -> Self {
        Self::Struct(Type { c: "", rust }, fields)
    }

    pub fn rows<const WIDTH: usize>(rows: &'a [[f32; WIDTH]]) -> Self {
        Self::List(rows.iter().map(|row| Self::Numbers(row)).collect())
    }

    /// An array with a comment on each element.
    pub fn labelled(elements: impl IntoIterator<Item = (String, Self)>) -> Self {
        Self::Runs(elements.into_iter().map(|(label, element)| (label, Self::List(vec![element]))).collect())
    }

    pub fn named(self, name: String) -> Self {
        Self::Shared(name, Box::new(self))
    }

    /// The length of an array.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Codes(codes) => codes.len(),
            Self::Counts(counts) => counts.len(),
            Self::List(elements) => elements.len(),
            Self::Runs(runs) => runs.iter().map(|(_, run)| run.len()).sum(),
            _ => 1,
        }
    }

    /// At least what it takes in either language, with all that it refers to.
    fn bytes(&self) -> usize {
        match self {
            Self::Codes(codes) => codes.len().next_multiple_of(WORD_BYTES),
            Self::List(elements) => elements.iter().map(Self::bytes).sum(),
            Self::Runs(runs) => runs.iter().map(|(_, run)| run.bytes()).sum(),
            Self::Struct(_, fields) => fields.iter().map(|(_, field)| field.bytes()).sum(),
            Self::Shared(_, value) | Self::Optional(_, Some(value)) | Self::Exact(value) => {
                2 * WORD_BYTES + value.bytes()
            }
            Self::Int8(parts) => parts.iter().map(Self::bytes).sum(),
            _ => self.len() * WORD_BYTES,
        }
    }
}

/// A constant that the user's code names.
pub struct Item<'a> {
    pub name: String,
    pub about: String,
    pub value: Value<'a>,
}

/// A number that sizes the caller's memory, or says what the model has.
pub struct Size {
    pub name: &'static str,
    pub about: &'static str,
    pub value: usize,
    /// The Rust source needs only some of them.
    pub in_rust: bool,
}

pub struct Description<'a> {
    pub items: Vec<Item<'a>>,
    pub sizes: Vec<Size>,
    /// The size that RAM and stack grow with.
    pub units: usize,
    pub int8: bool,
}

impl Description<'_> {
    pub fn bytes(&self) -> usize {
        self.items.iter().map(|item| item.value.bytes()).sum()
    }
}
