//! `widthlint rule`, and the pages in docs/rules, which are generated from it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::scratch::Scratch;

fn pages() -> BTreeMap<String, String> {
    let project = Scratch::with(&[]);
    let mut index =
        "# Rules\n\n`widthlint rule NAME` prints the same pages. They are generated from \
                     `rules/src/*.md`.\n\n| Rule | Reports |\n|---|---|\n"
            .to_string();
    let mut pages = BTreeMap::new();
    for line in project.run("rule").exits(0).prints("narrow-accumulator").stdout.lines() {
        let (name, summary) = line.split_once(' ').unwrap();
        index += &format!("| [`{name}`]({name}.md) | {} |\n", summary.trim_start());
        let page = project.run(&format!("rule {name}"));
        page.exits(0).prints(&format!("# {name}\n"));
        pages.insert(format!("{name}.md"), page.stdout);
    }
    pages.insert("README.md".into(), index);
    pages
}

#[test]
fn the_rule_pages_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules");
    let pages = pages();
    if std::env::var_os("WIDTHLINT_REGENERATE").is_some() {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        pages.iter().for_each(|(name, page)| fs::write(folder.join(name), page).unwrap());
    }
    let stored = fs::read_dir(&folder).unwrap().map(|entry| {
        let entry = entry.unwrap();
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    });
    assert!(
        BTreeMap::from_iter(stored) == pages,
        "docs/rules is stale: run `WIDTHLINT_REGENERATE=1 cargo test rule_pages`"
    );
}
