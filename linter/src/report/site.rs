//! One narrow integer, whether or not it is part of a finding.

use super::{Confidence, Grounds, HiddenBy, Location};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// The rule that reports it, or would. `None` where nothing can wrap.
    pub rule: Option<&'static str>,
    pub location: Location,
    pub confidence: Option<Confidence>,
    pub showing: Showing,
    /// Such as `u32 (32 bits)`. `None` for a finding that is about no width, such as a wait.
    pub width: Option<String>,
    pub decided: Option<Location>,
    /// For a grid, the launch that fails.
    pub launch: Option<Location>,
    pub grounds: Grounds,
    /// The calls that it was judged for. A forecast does not list them.
    pub callers: Vec<Location>,
    /// Whether the project has no other.
    pub has_all_callers: bool,
}

/// Whether `check` shows a site, and if not, why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Showing {
    Shown,
    Accepted(HiddenBy),
    /// Its confidence is below the lowest that is shown.
    Unsure,
    InTest,
    RuleIsOff,
    /// A finding with the same cause speaks for it.
    Merged,
    Dismissed(String),
}

impl Site {
    /// Why it is or is not shown.
    pub fn verdict(&self) -> String {
        let rule = self.rule.unwrap_or_default();
        let confidence = match self.confidence {
            Some(Confidence::Certain) => "certain",
            Some(Confidence::Likely) => "likely",
            _ => "possible",
        };
        let reason = match &self.showing {
            Showing::Shown => return format!("shown as `{rule}`, {confidence}"),
            Showing::Accepted(HiddenBy::Suppression) => format!("a comment accepts this `{rule}`"),
            Showing::Accepted(HiddenBy::Baseline) => format!("the baseline accepts this `{rule}`"),
            Showing::Unsure => {
                format!("this `{rule}` is only {confidence}; `--confidence {confidence}` shows it")
            }
            Showing::InTest => {
                format!("this `{rule}` is in a test; `--confidence possible` shows it")
            }
            Showing::RuleIsOff => format!("the settings turn `{rule}` off"),
            Showing::Merged => "a finding with the same cause speaks for it".into(),
            Showing::Dismissed(reason) => reason.clone(),
        };
        format!("not shown: {reason}")
    }
}
