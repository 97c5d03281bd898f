//! What a name says about which memory a size belongs to.

use super::words::mentions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Dedicated,
    /// Shared or host memory.
    Borrowed,
    /// The two segments of a graphics adapter. Alone, "local" is also a memory space of kernels.
    Local,
    NonLocal,
}

impl Memory {
    pub fn named(name: &str) -> Option<Self> {
        let has = |words| mentions(name, words);
        let may_be_one = ["em", "EM", "ram", "RAM", "Ram", "eap", "EAP", "edicated", "EDICATED"];
        if !may_be_one.iter().any(|part| name.contains(part))
            || !has("mem memory ram vram heap dedicated")
            || has("used usage allocated peak reserved required")
        {
            None
        } else if has("local nonlocal") {
            Some(if has("non nonlocal") { Self::NonLocal } else { Self::Local })
        } else if has("shared host system sys gtt") {
            Some(Self::Borrowed)
        } else {
            let is_capacity = || has("total tot max limit cap capacity budget maximum");
            (has("dedicated vram") || (has("device gpu video") && is_capacity()))
                .then_some(Self::Dedicated)
        }
    }
}

pub(crate) fn is_unified_memory(name: &str) -> bool {
    mentions(name, "uma unified integrated apu igpu")
}
