//! Values in the settings that need more than TOML's own types.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use toml::{Spanned, Value};

/// Checked against the rules once the table is read.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct RuleName(pub Spanned<String>);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(in crate::project) struct Size(pub u64);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Release(pub (u32, u32));

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct PointerWidth(pub u8);

impl TryFrom<Value> for Size {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let size = match &value {
            Value::Integer(size) => u64::try_from(*size).ok(),
            Value::Float(size) if size.fract() == 0.0 => u64::try_from(*size as u128).ok(),
            Value::String(text) => super::size::parse(text),
            _ => None,
        };
        size.filter(|&size| size > 0).map(Self).ok_or_else(|| {
            format!(
                "{value} is no size; write a positive whole number below 2^64, such as 50_000, \
                 1e12, \"128Ki\", \"10T\" or \"2^40\""
            )
        })
    }
}

impl TryFrom<Value> for Release {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        // As a number, 2.10 would be 2.1.
        let numbers = value.as_str().map(|text| text.split('.').map(str::parse).collect());
        match numbers.and_then(Result::<Vec<u32>, _>::ok).as_deref() {
            Some(&[major]) => Ok(Self((major, 0))),
            Some(&[major, minor] | &[major, minor, _]) => Ok(Self((major, minor))),
            _ => Err(format!("{value} is no release; write one in quotes, such as \"2.1\"")),
        }
    }
}

impl TryFrom<Value> for PointerWidth {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Integer(bits @ (32 | 64)) => Ok(Self(bits as u8)),
            _ => Err(format!("{value} is no pointer width; write 32 or 64")),
        }
    }
}

macro_rules! schemas {
    ($($name:ident => $schema:tt)*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

schemas! {
    RuleName => {"type": "string"}
    Size => {"type": ["integer", "string"], "minimum": 1, "pattern": r"^ *\d"}
    Release => {"type": "string", "pattern": r"^\d+(\.\d+){0,2}$"}
    PointerWidth => {"enum": [32, 64]}
}
