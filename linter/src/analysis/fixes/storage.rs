//! The type that a number is kept in, as rules are told of it.

use super::{Remedy, dtypes};
use crate::analysis::Facts;
use crate::analysis::sites::Storage;
use crate::analysis::value::{DecidedBy, Decision};
use crate::domain::{Library, Width};
use crate::library::numbers::{is_named_in, spell};

impl<'a> Facts<'a> {
    /// Without edits.
    pub(in crate::analysis) fn storage(
        &self,
        width: Width,
        library: Option<Library>,
        decided: Option<&Decision<'a>>,
    ) -> Storage {
        let language = self.language();
        let spelled_by = library.filter(|it| is_named_in(*it, self.query.text));
        let type_name = spell(language, spelled_by, width);
        let stays_unsigned = width.is_unsigned() && !self.query.dialect.is_dynamic;
        let wide = if stays_unsigned { Width::U64 } else { Width::I64 };
        let is_unwritten = decided.is_some_and(|decided| decided.by == DecidedBy::LibraryDefault);
        let label =
            format!("{type_name} {}", if is_unwritten { "by default" } else { "is decided here" });
        Storage {
            width,
            library,
            type_name,
            wide_name: spell(language, spelled_by, wide),
            decided: decided.map(|decided| (decided.file.place(decided.span), label)),
            is_unwritten,
            widening: Vec::new(),
        }
    }

    /// With the edit that makes its dtype int64, where that does no harm.
    pub(in crate::analysis) fn tensor_storage(
        &self,
        width: Width,
        library: Option<Library>,
        decided: &Decision<'a>,
    ) -> Storage {
        let mut storage = self.storage(width, library, Some(decided));
        if let Remedy::Types(edits) = dtypes::widen(self, width, library, decided) {
            storage.widening = edits;
        }
        storage
    }
}
