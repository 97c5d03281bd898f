//! What a rule says about a file, in byte spans.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::Span;

/// Ordered from the least sure to the surest.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// The width or the quantity is a guess, the code is a test, or it needs an old library.
    Possible,
    /// Width and quantity both rest on evidence, and it breaks within the scale.
    Likely,
    /// It breaks at any size, or by constants alone.
    Certain,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub confidence: Confidence,
    /// What is counted, in which type, and the size at which it breaks.
    pub message: String,
    pub help: String,
    /// The main place, always in the checked file.
    pub span: Span,
    /// A few words to print beside the main place.
    pub label: String,
    /// The most useful first.
    pub related: Vec<Related>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// `None` in the checked file.
    pub file: Option<Arc<Path>>,
    pub span: Span,
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { file: None, span }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub role: Role,
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Where the width was decided. A suppression there covers the whole finding.
    Declaration,
    /// One more place with the same cause. Baselines and suppressions see it on its own.
    Site,
    Note,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub safety: Safety,
    /// What it does and, if it is unsafe, who may notice.
    pub title: String,
    /// In the checked file. They do not overlap, and apply together or not at all.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    /// Changes nothing for values that fitted.
    Safe,
    /// Other code, a stored format or a kernel's speed may notice.
    Unsafe,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Finding {
    pub fn new(confidence: Confidence, span: Span, message: String) -> Self {
        Self {
            confidence,
            message,
            help: String::new(),
            span,
            label: String::new(),
            related: Vec::new(),
            fix: None,
        }
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    pub fn fix(mut self, fix: Option<Fix>) -> Self {
        self.fix = fix;
        self
    }

    /// Adds further sites, each once.
    pub fn with_sites(mut self, sites: impl IntoIterator<Item = Span>, message: &str) -> Self {
        let known = self.related.iter().map(|related| related.place.clone());
        let mut known: BTreeSet<Place> = known.chain([self.span.into()]).collect();
        let fresh = sites.into_iter().map(Place::from).filter(|place| known.insert(place.clone()));
        self.related.extend(fresh.map(|place| Related {
            role: Role::Site,
            place,
            message: message.into(),
        }));
        self
    }

    /// Adds a related place, unless the finding already has it.
    pub fn relate(
        mut self,
        role: Role,
        place: impl Into<Place>,
        message: impl Into<String>,
    ) -> Self {
        let place = place.into();
        if place != self.span.into() && self.related.iter().all(|known| known.place != place) {
            self.related.push(Related { role, place, message: message.into() });
        }
        self
    }
}
