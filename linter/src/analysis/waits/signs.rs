//! What speaks for and against a finding, and the one table that ranks it.

use crate::Span;
use crate::analysis::hazard::Evidence;
use crate::report::Confidence;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SignKind {
    HoldsCore,
    OnlyYields,
    Sleeps,
    Escalates,
    Idle,
    Complains,
    OtherStage,
    OtherDevice,
    ReadsByWriting,
    StaleExpectation,
    ClosedChannel,
    Barrier,
    Handshake,
    TakesLock,
    Primitive,
    Turn,
    UnseenCall,
    MayNotIdle,
    Races,
    MayBeRetried,
    HasFallback,
}

/// A finding whose signs weigh this much is `likely`.
const THRESHOLD: i32 = 3;

impl SignKind {
    /// Its weight, its name in reports, and its sentence for the user.
    #[rustfmt::skip]
    fn row(self) -> (i32, &'static str, &'static str) {
        match self {
            Self::HoldsCore => (3, "holds-core", "the thread keeps its core while it waits"),
            Self::OnlyYields => (1, "only-yields", "a yield returns at once when nothing else wants the core"),
            Self::Sleeps => (-4, "sleeps", "it sleeps between polls"),
            Self::Escalates => (-3, "escalates", "it backs off after some rounds"),
            Self::Idle => (2, "idle", "it spins whenever there is no work"),
            Self::Complains => (3, "complains", "it logs when it has waited long, and then waits on"),
            Self::OtherStage => (2, "other-stage", "it waits for another stage, process or device"),
            Self::OtherDevice => (3, "other-device", "it waits for another device or the host, which may fail"),
            Self::ReadsByWriting => (3, "reads-by-writing", "this only reads, yet contends with the awaited write"),
            Self::StaleExpectation => (6, "stale-expectation", "the expected value is read once, before the loop"),
            Self::ClosedChannel => (0, "closed-channel", "this fails at once when every sender is gone"),
            Self::Barrier => (-3, "barrier", "it is a barrier, at which the others soon arrive"),
            Self::Handshake => (-3, "handshake", "it is a handshake between peers that run in step"),
            Self::TakesLock => (-3, "takes-lock", "it takes a lock, which its holder soon releases"),
            Self::Primitive => (-3, "primitive", "it is inside a lock or a channel, which spins on purpose"),
            Self::Turn => (-1, "turn", "it waits for its turn in a sequence"),
            Self::UnseenCall => (-5, "unseen-call", "a call that cannot be seen into may block or do work"),
            Self::MayNotIdle => (-5, "may-not-idle", "the path that does nothing may never be taken"),
            Self::Races => (3, "races", "it goes wrong when two threads meet here"),
            Self::MayBeRetried => (-1, "may-be-retried", "a caller may retry it"),
            Self::HasFallback => (-1, "has-fallback", "a failure leads to a slow path, or is handed on"),
        }
    }

    pub fn at(self, span: Span) -> Sign {
        Sign { kind: self, span }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sign {
    pub kind: SignKind,
    /// In the checked file.
    pub span: Span,
}

impl Sign {
    pub fn weight(self) -> i32 {
        self.kind.row().0
    }

    pub fn evidence(self) -> Evidence {
        let (weight, kind, message) = self.kind.row();
        Evidence { kind, message, place: self.span.into(), is_against: weight < 0 }
    }
}

/// A site with the evidence that ranks it.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranked<T> {
    pub site: T,
    /// Each kind at most once.
    pub(crate) signs: Vec<Sign>,
}

impl<T> Ranked<T> {
    pub fn confidence(&self) -> Confidence {
        let weight: i32 = self.signs.iter().map(|sign| sign.weight()).sum();
        if weight >= THRESHOLD { Confidence::Likely } else { Confidence::Possible }
    }

    pub(crate) fn has(&self, kind: SignKind) -> bool {
        self.signs.iter().any(|sign| sign.kind == kind)
    }
}
