//! Pairs the sites of one file with the entries that accept them, one for one.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, code_of, statement_of};
use crate::Span;
use crate::report::digest::Digest;
use crate::report::family::{family_of, is_width_rule};
use crate::report::{Diagnostic, Flow, Location, Role, Source};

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
    pub fn settle(entries: &'a [Entry], findings: &'a [Diagnostic], flow: Option<&Flow>) -> Self {
        let shown = findings.iter().enumerate().filter(|(_, it)| it.hidden_by.is_none());
        let sites = shown.flat_map(|(index, finding)| {
            finding.sites().map(move |place| Site { index, finding, place })
        });
        let mut claims = Self {
            entries: entries.iter().map(|entry| (entry, entry.count)).collect(),
            accepted: FxHashSet::default(),
            open: sites.collect(),
        };
        // The surest claim first, so that a finding which is not shown takes no entry from one that is.
        claims.open.sort_by_key(|site| Reverse(site.finding.confidence));

        for in_same_function in [true, false] {
            let within = |function: &'a Option<String>| in_same_function.then_some(function);
            claims.pair(
                |it| Some((it.rule.as_str(), within(&it.function), it.statement.clone()?)),
                |it| {
                    [(
                        it.finding.rule.name,
                        within(&it.place.function),
                        statement_of(it.place).to_string(),
                    )]
                },
            );
            claims.pair(
                |it| Some((it.rule.as_str(), within(&it.function), squeeze(it.lone_line()?))),
                |it| {
                    [(
                        it.finding.rule.name,
                        within(&it.place.function),
                        squeeze(&code_of(it.place)),
                    )]
                },
            );
        }
        if let Some(first) = findings.first() {
            claims.follow_moved(&first.location.source, flow);
        }
        claims
    }

    /// An entry without a statement was written by an earlier analysis, whose finding today's may
    /// give to another rule or report on another line. The closest kinds of match go first.
    fn follow_moved(&mut self, source: &Source, flow: Option<&Flow>) {
        let digest = |text: &str| Digest::of_text(text, source.language());
        let line = |start| source.line_span(start);
        // Cut as entries are.
        let line_digest = |line: Span| digest(&super::shortened(&source.text()[line.range()]));
        let lines_of = |span: Span| {
            let next = move |above: &Span| {
                let blanks =
                    source.text()[above.end as usize..].find(|it: char| !it.is_whitespace())?;
                Some(above.end + blanks as u32).filter(|&at| at < span.end).map(line)
            };
            std::iter::successors(Some(line(span.start)), next).take(MAX_LINES)
        };
        let statement = |offset| {
            let statements = source.statements();
            statements.at(offset).map(|statement| statements.span(statement))
        };
        let key = |it: &'a Entry| Some((family_of(&it.rule), digest(it.lone_line()?)));
        let key_in_function = |it: &'a Entry| Some((&it.function, key(it)?));
        let family = |site: Site<'a>| family_of(site.finding.rule.name);
        let own = |site: Site<'a>| {
            let digests = [line_digest(line(site.place.span.start)), statement_of(site.place)];
            digests.map(|digest| (family(site), digest))
        };

        self.pair(key_in_function, |site| own(site).map(|key| (&site.place.function, key)));
        self.pair(key_in_function, |site| {
            let lines = statement(site.place.span.start).into_iter().flat_map(lines_of);
            lines.map(move |line| (&site.place.function, (family(site), line_digest(line))))
        });
        self.pair(key, own);

        // A line that has a site of its own has not lost it to another line.
        let taken: FxHashSet<_> = self.accepted.iter().map(|(_, span)| line(span.start)).collect();
        let free_lines = |site: Site<'a>, function: &'a Option<String>, span| {
            let lines = lines_of(span).filter(|line| !taken.contains(line));
            lines.map(move |line| (function, (family(site), line_digest(line))))
        };
        self.pair(key_in_function, |site| {
            let related = site.finding.related_here().filter(|it| it.role != Role::Site);
            let places =
                related.filter_map(|it| Some((&it.location, statement(it.location.span.start)?)));
            places.flat_map(move |(place, span)| free_lines(site, &place.function, span))
        });
        self.pair(key_in_function, |site| {
            let flow = flow.filter(|_| is_width_rule(site.finding.rule.name));
            let linked =
                flow.into_iter().flat_map(move |it| it.sharing_a_source(site.place.span.start));
            linked.flat_map(move |span| free_lines(site, &site.place.function, span))
        });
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

fn squeeze(code: &str) -> String {
    code.split_whitespace().collect()
}
