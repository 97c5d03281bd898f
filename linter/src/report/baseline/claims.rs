//! Pairs the sites of one file with the entries that accept them, one for one.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, code_of, shortened, statement_of};
use crate::Span;
use crate::report::digest::Digest;
use crate::report::family::{family_of, is_width_rule};
use crate::report::{Confidence, Diagnostic, Flow, Location, RelatedLocation, Role, Source, Ties};

/// How many lines of a statement are tried, so that a long table costs no more than a call.
const MAX_LINES: usize = 64;

pub(super) struct Claims<'a> {
    /// Each with how many more sites it accepts.
    pub entries: Vec<(&'a Entry, usize)>,
    /// By the index of their finding.
    pub accepted: FxHashSet<(usize, Span)>,
    open: Vec<Site<'a>>,
}

#[derive(Clone, Copy)]
struct Site<'a> {
    index: usize,
    finding: &'a Diagnostic,
    place: &'a Location,
}

impl<'a> Claims<'a> {
    /// Findings below `shown_from` are not shown.
    pub fn settle(
        entries: &'a [Entry],
        findings: &'a [Diagnostic],
        flow: Option<&Flow>,
        ties: &Ties,
        shown_from: Confidence,
    ) -> Self {
        let unhidden = findings.iter().enumerate().filter(|(_, it)| it.hidden_by.is_none());
        let sites = unhidden.flat_map(|(index, finding)| {
            finding.sites().map(move |place| Site { index, finding, place })
        });
        let mut claims = Self {
            entries: entries.iter().map(|entry| (entry, entry.count)).collect(),
            accepted: FxHashSet::default(),
            open: sites.collect(),
        };
        // The surest claim first, so that a finding which is not shown takes no entry from one that is.
        claims.open.sort_by_key(|site| Reverse(site.finding.confidence));
        claims.pair_statements(Reach::Function);
        claims.pair_statements(Reach::File);

        // What is left without a statement was written by an earlier analysis, whose finding today's
        // may give to another rule or report on another line. The closest kinds of match go first.
        let Some(first) = findings.first() else { return claims };
        let lines = Lines(&first.location.source);
        let unmatched = claims.open.clone();
        let shown = claims.open.partition_point(|site| site.finding.confidence >= shown_from);
        let unshown = claims.open.split_off(shown);
        for more in [Vec::new(), unshown] {
            claims.open.extend(more);
            claims.pair_lines(lines, Reach::Function);
            claims.pair_within_statements(lines);
            claims.pair_insides(lines, ties);
            claims.pair_by_links(lines, |site| {
                let related = site.finding.related_here().filter(|it| it.role != Role::Site);
                related.filter_map(move |RelatedLocation { location, .. }| {
                    Some((&location.function, lines.statement_at(location.span.start)?))
                })
            });
        }
        claims.pair_lines(lines, Reach::File);
        claims.pair_by_links(lines, |site| {
            let flow = flow.filter(|_| is_width_rule(site.finding.rule.name)).into_iter();
            let linked = flow.flat_map(move |it| it.sharing_a_source(site.place.span.start));
            linked.map(move |statement| (&site.place.function, statement))
        });
        claims.spread(&unmatched, lines, ties);
        claims
    }

    /// Such an entry stood for a whole computation, of which today's analysis may list each step,
    /// or each call. So what is part of one with a site that it accepts is accepted too.
    fn spread(&mut self, unmatched: &[Site<'a>], lines: Lines, ties: &Ties) {
        let parts = |site: &Site| {
            let (span, tie) = (site.place.span, ties.get(&site.place.span));
            let statement =
                lines.statement_at(span.start).map(|it| Part::Statement(site.index, it));
            let arithmetic =
                Part::Arithmetic(site.family(), tie.and_then(|it| it.inside).unwrap_or(span));
            let tensors = tie.into_iter().flat_map(|it| &it.tensors).map(|it| Part::Tensor(*it));
            let term =
                tie.and_then(|it| it.narrowed).map(|it| Part::Arithmetic(site.family(), it.1));
            tensors.chain(statement).chain(term).chain([arithmetic])
        };
        let is_accepted = |site: &&Site| self.accepted.contains(&(site.index, site.place.span));
        let known: FxHashSet<_> = unmatched.iter().filter(is_accepted).flat_map(parts).collect();
        let joined = self.open.extract_if(.., |site| parts(site).any(|it| known.contains(&it)));
        self.accepted.extend(joined.map(|site| (site.index, site.place.span)));
    }

    /// A site in a helper is now reported where the helper is called.
    fn pair_insides(&mut self, lines: Lines, ties: &Ties) {
        self.pair(
            |it| lines.key_of(it, Reach::File),
            |site| {
                let inside = ties.get(&site.place.span).and_then(|it| it.inside);
                inside.map(|it| (None, site.family(), lines.digest(lines.at(it.start))))
            },
        );
    }

    fn pair_statements(&mut self, reach: Reach) {
        self.pair(
            |it| Some((it.rule.as_str(), reach.of(&it.function), it.statement.clone()?)),
            |Site { finding, place, .. }| {
                [(finding.rule.name, reach.of(&place.function), statement_of(place).to_string())]
            },
        );
    }

    /// The same line under the same rule, and then reformatted or under another.
    fn pair_lines(&mut self, lines: Lines, reach: Reach) {
        self.pair(
            |it| Some((it.rule.as_str(), reach.of(&it.function), squeeze(it.lone_line()?))),
            |Site { finding, place, .. }| {
                [(finding.rule.name, reach.of(&place.function), squeeze(&code_of(place)))]
            },
        );
        self.pair(
            |it| lines.key_of(it, reach),
            |site| {
                let own = [lines.digest(lines.at(site.place.span.start)), statement_of(site.place)];
                own.map(|digest| (reach.of(&site.place.function), site.family(), digest))
            },
        );
    }

    fn pair_within_statements(&mut self, lines: Lines) {
        self.pair(
            |it| lines.key_of(it, Reach::Function),
            |site| {
                let statement = lines.statement_at(site.place.span.start);
                let all = statement.into_iter().flat_map(move |span| lines.within(span));
                all.map(move |line| (Some(&site.place.function), site.family(), lines.digest(line)))
            },
        );
    }

    /// `links_of` gives other statements, each with its function.
    fn pair_by_links<Links: Iterator<Item = (&'a Option<String>, Span)>>(
        &mut self,
        lines: Lines,
        links_of: impl Fn(Site<'a>) -> Links,
    ) {
        // A line that has a site of its own has not lost it to another line.
        let taken: &FxHashSet<_> =
            &self.accepted.iter().map(|(_, span)| lines.at(span.start)).collect();
        self.pair(
            |it| lines.key_of(it, Reach::Function),
            |site| {
                links_of(site).flat_map(move |(function, statement)| {
                    let free = lines.within(statement).filter(|line| !taken.contains(line));
                    free.map(move |line| (Some(function), site.family(), lines.digest(line)))
                })
            },
        );
    }

    /// Gives each open site an entry that has one of its keys.
    fn pair<Key: Eq + Hash, Keys: IntoIterator<Item = Key>>(
        &mut self,
        key_of: impl Fn(&'a Entry) -> Option<Key>,
        keys_of: impl Fn(Site<'a>) -> Keys,
    ) {
        let Self { entries, accepted, open } = self;
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        for (entry, left) in entries.iter_mut().rev().filter(|(_, left)| *left > 0) {
            if let Some(key) = key_of(entry) {
                by_key.entry(key).or_default().push(left);
            }
        }
        if by_key.is_empty() {
            return;
        }
        open.retain(|&site| {
            let claim = |key| {
                let counts = by_key.get_mut(&key)?;
                **counts.last_mut()? -= 1;
                counts.pop_if(|left| **left == 0);
                accepted.insert((site.index, site.place.span));
                Some(())
            };
            keys_of(site).into_iter().find_map(claim).is_none()
        });
    }
}

impl Site<'_> {
    fn family(self) -> &'static str {
        family_of(self.finding.rule.name)
    }
}

/// What two sites of one computation share.
#[derive(PartialEq, Eq, Hash)]
enum Part {
    /// In the finding with this index.
    Statement(usize, Span),
    /// Under this family of rules.
    Arithmetic(&'static str, Span),
    Tensor(u64),
}

/// Where an entry may find its site.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Function,
    File,
}

impl Reach {
    fn of(self, function: &Option<String>) -> Option<&Option<String>> {
        (self == Self::Function).then_some(function)
    }
}

/// A file's lines, to be compared with the entries that hold nothing else.
#[derive(Clone, Copy)]
struct Lines<'a>(&'a Source);

impl Lines<'_> {
    fn at(self, offset: u32) -> Span {
        self.0.line_span(offset)
    }

    fn statement_at(self, offset: u32) -> Option<Span> {
        let statements = self.0.statements();
        statements.at(offset).map(|statement| statements.span(statement))
    }

    fn within(self, span: Span) -> impl Iterator<Item = Span> {
        let next = move |above: &Span| {
            let blanks =
                self.0.text()[above.end as usize..].find(|it: char| !it.is_whitespace())?;
            Some(above.end + blanks as u32).filter(|&at| at < span.end).map(|at| self.at(at))
        };
        std::iter::successors(Some(self.at(span.start)), next).take(MAX_LINES)
    }

    /// Cut as entries are.
    fn digest(self, line: Span) -> Digest {
        Digest::of_text(&shortened(&self.0.text()[line.range()]), self.0.language())
    }

    fn key_of(
        self,
        entry: &Entry,
        reach: Reach,
    ) -> Option<(Option<&Option<String>>, &str, Digest)> {
        let digest = Digest::of_text(entry.lone_line()?, self.0.language());
        Some((reach.of(&entry.function), family_of(&entry.rule), digest))
    }
}

fn squeeze(code: &str) -> String {
    code.split_whitespace().collect()
}
