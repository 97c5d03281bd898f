//! `docs/widthlint.schema.json` is generated from the settings and the list of rules.

use widthlint_linter::project::settings_schema;
use widthlint_rules::RULES;

#[test]
fn the_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/widthlint.schema.json");
    let schema = settings_schema(RULES);
    if std::env::var_os("WIDTHLINT_REGENERATE").is_some() {
        std::fs::write(path, &schema).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap();
    assert!(
        stored.lines().eq(schema.lines()),
        "{path} is stale: run this test with WIDTHLINT_REGENERATE=1"
    );
}
