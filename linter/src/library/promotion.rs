//! The type of a binary operation, by language and library.

use crate::Language;
use crate::domain::width::Library;
use crate::domain::width::Width::{self, BFloat16, Float, Signed, Unsigned};

#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub width: Option<Width>,
    pub library: Option<Library>,
    pub has_axes: Option<bool>,
    /// A literal or a Python int, which takes the other operand's type.
    pub is_weak: bool,
}

pub(crate) fn promote(language: Language, left: Operand, right: Operand) -> Option<Width> {
    match language {
        // Both operands have one type, so either tells it.
        Language::Rust => left.width.or(right.width),
        Language::Cpp => match (left.width.map(c_integer), right.width.map(c_integer)) {
            (Some(left), Some(right)) => Some(wider(left, right)),
            // Nothing makes a 64-bit operand narrower.
            (known, None) | (None, known) => known.filter(|width| !width.is_narrow()),
        },
        Language::Python if left.is_weak => right.width,
        Language::Python if right.is_weak => left.width,
        Language::Python => arrays(left, right),
    }
}

/// C does no arithmetic below `int`.
pub(crate) fn c_integer(width: Width) -> Width {
    if width.is_float() || width.bits() >= 32 { width } else { Signed(32) }
}

fn wider(left: Width, right: Width) -> Width {
    let rank = |width: Width| (width.is_float(), width.bits(), width.is_unsigned());
    if rank(left) >= rank(right) { left } else { right }
}

fn arrays(left: Operand, right: Operand) -> Option<Width> {
    let (Some(first), Some(second)) = (left.width, right.width) else {
        // A float stays one beside whatever is counted into it.
        // Without x64, JAX has nothing wider to promote to.
        let is_jax = left.library.or(right.library) == Some(Library::Jax);
        return left
            .width
            .or(right.width)
            .filter(|width| !width.is_narrow() || (is_jax && width.bits() == 32));
    };
    let library = left.library.or(right.library);
    if library == Some(Library::Torch) && first.is_float() == second.is_float() {
        match (left.has_axes, right.has_axes) {
            (Some(true), Some(false)) => return Some(first),
            (Some(false), Some(true)) => return Some(second),
            _ => {}
        }
    }
    Some(match (first, second) {
        (Signed(signed), Unsigned(unsigned)) | (Unsigned(unsigned), Signed(signed))
            if library != Some(Library::Triton) =>
        {
            if unsigned >= 64 {
                // TensorFlow itself refuses the pair, and MLX has no float64 on a GPU.
                Float(if library == Some(Library::TensorFlow) { 32 } else { 64 })
            } else {
                Signed(signed.max(unsigned * 2))
            }
        }
        (Float(16), BFloat16) | (BFloat16, Float(16)) => Float(32),
        _ if library == Some(Library::NumPy) && first.is_float() != second.is_float() => {
            let (float, integer) = if first.is_float() { (first, second) } else { (second, first) };
            Float(float.bits().max(integer.bits().min(32) * 2))
        }
        _ => wider(first, second),
    })
}
