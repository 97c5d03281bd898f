use std::fmt::Debug;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use widthlint_linter::analysis::{Cues, Facts};
use widthlint_linter::report::{
    Baseline, ColumnUnit, Confidence, Diagnostic, Edit, Finding, Fix, Fixed, HiddenBy, Location,
    Place, Position, Related, RelatedLocation, Role, Rule, Safety, Signature, Source,
    UNUSED_SUPPRESSION, apply_fixes, compatible_edits, find_rule, nearest,
};
use widthlint_linter::{Language, Span};

type Text = &'static str;
type Check = fn(&Facts) -> Vec<Finding>;
type Compatible<'a> = (Vec<&'a Edit>, Vec<usize>);

fields! { Rule {
    name: Text, summary: Text, page: Text, signatures: &'static [Signature],
    python_cues: &'static [Cues], check: Check,
} }
fields! { Signature {
    title: Text, patterns: &'static [Text], meaning: Text, other_causes: Text, next_step: Text,
    surfaces_late: bool,
} }
fields!(Finding {
    confidence: Confidence, message: String, help: String, span: Span, label: String,
    related: Vec<Related>, fix: Option<Fix>,
});
fields!(Diagnostic {
    rule: &'static Rule, confidence: Confidence, message: String, help: String, label: String,
    location: Location, related: Vec<RelatedLocation>, fix: Option<Fix>,
    hidden_by: Option<HiddenBy>,
});
fields!(Place { file: Option<Arc<Path>>, span: Span });
fields!(Related { role: Role, place: Place, message: String });
fields!(Location { source: Arc<Source>, span: Span, function: Option<String> });
fields!(RelatedLocation { role: Role, location: Location, message: String });
fields!(Fix { safety: Safety, title: String, edits: Vec<Edit> });
fields!(Edit { span: Span, text: String });
fields!(Fixed { bytes: Vec<u8>, applied: Vec<usize> });
fields!(Position { cell: Option<u32>, line: u32, column: u32 });
variants!(Confidence { Possible, Likely, Certain });
variants!(Role { Declaration, Site, Note });
variants!(Safety { Safe, Unsafe });
variants!(HiddenBy { Suppression, Baseline });
variants!(ColumnUnit { Character, Utf16, Utf8 });

signatures! {
    Finding::new => fn(Confidence, Span, String) -> Finding;
    |it| it.label("").label(String::new()).help("").help(String::new()) => fn(Finding) -> Finding;
    Finding::fix => fn(Finding, Option<Fix>) -> Finding;
    Finding::with_sites => fn(Finding, Vec<Span>, &str) -> Finding;
    Finding::relate => fn(Finding, Role, Span, Text) -> Finding;
    Finding::relate => fn(Finding, Role, Place, String) -> Finding;
    |it| it.sites().collect() => fn(&Diagnostic) -> Vec<&Location>;
    [Location::start, Location::end] => [fn(&Location) -> Position; 2];

    |root, findings| Baseline::new(root, findings) => fn(&Path, &[Diagnostic]) -> Baseline;
    Baseline::parse => fn(&Path, &[u8]) -> Result<Baseline, String>;
    Baseline::to_json => fn(&Baseline) -> String;
    Baseline::sites => fn(&Baseline) -> usize;
    |it, old, new| it.rename([(old, new)]) => fn(&mut Baseline, &Path, &Path);
    Baseline::filter => fn(&Baseline, &mut Vec<Diagnostic>) -> usize;

    Source::new => fn(Arc<Path>, Language, Vec<u8>) -> Result<Source, String>;
    Source::path => fn(&Source) -> &Arc<Path>;
    Source::language => fn(&Source) -> Language;
    Source::text => fn(&Source) -> &str;
    Source::bytes => fn(&Source) -> &[u8];
    Source::is_notebook => fn(&Source) -> bool;
    Source::position => fn(&Source, u32) -> Position;
    Source::position_in => fn(&Source, u32, ColumnUnit) -> Position;
    Source::offset => fn(&Source, u32, u32, ColumnUnit) -> u32;
    [Source::line_span, Source::cell_span] => [fn(&Source, u32) -> Span; 2];
    Source::file_line => fn(&Source, u32) -> u32;

    apply_fixes => fn(&Source, &[&Fix]) -> Result<Fixed, String>;
    compatible_edits => for<'a> fn(&[&'a Fix]) -> Compatible<'a>;
    find_rule => fn(&[&'static Rule], &str) -> Result<&'static Rule, String>;
    nearest => fn(&str, Vec<Text>) -> Option<Text>;
    UNUSED_SUPPRESSION => &str;
}

traits!([Debug + Send + Sync] for Rule, Source, Diagnostic, Finding, Baseline);
traits!([Clone + Debug] for Diagnostic, Location, RelatedLocation);
traits!([Clone + Debug + PartialEq] for Finding, Related, Fix, Baseline);
traits!([Clone + Debug + Eq] for Edit);
traits!([Debug + Eq] for Signature);
traits!([Clone + Debug + Ord + Hash + From<Span>] for Place);
traits!([Copy + Debug + Eq] for Role, Safety, HiddenBy, ColumnUnit);
traits!([Copy + Debug + Ord] for Position, Confidence);
traits!([Hash + Serialize + DeserializeOwned] for Confidence);
traits!([Serialize] for Safety);
