//! What the names of a function, its file and its folder say of all its candidates.

use std::path::Path;

use crate::ir::Function;
use crate::library::layers::{Layer, names_regions, names_sampling};
use crate::library::vocabulary::Wording;

pub(crate) struct Setting {
    pub layer: Option<Layer>,
    pub is_decoding: bool,
    pub is_scaffold: bool,
    pub is_test: bool,
    pub is_of_regions: bool,
    pub is_sampling: bool,
}

impl Setting {
    pub fn of(function: &Function, path: &Path) -> Self {
        let stem = path.file_stem().and_then(|it| it.to_str()).unwrap_or("");
        let (own, file) = (Wording::of(&function.name), Wording::of(stem));
        let names = [function.name.as_str(), function.owner.as_deref().unwrap_or(""), stem];
        // Every layer among the experts has their rows.
        let folder = path.parent().and_then(|it| it.file_name()?.to_str()).and_then(Layer::named);
        Self {
            layer: match names.into_iter().find_map(Layer::named) {
                None | Some(Layer::Rowwise(_)) if folder == Some(Layer::Ragged) => folder,
                own => own,
            },
            is_decoding: own.is_decoding()
                || (file.is_decoding()
                    && !matches!(Layer::named(&function.name), Some(Layer::Rowwise(_)))),
            is_scaffold: own.is_scaffold() || file.is_scaffold(),
            is_test: function.is_test,
            is_of_regions: names.into_iter().any(names_regions),
            is_sampling: names.into_iter().any(names_sampling),
        }
    }
}
