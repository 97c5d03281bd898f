//! Facts that come from other files: the same whatever else is checked, and never stale.

use std::path::Path;
use std::sync::Arc;

use tempfile::TempDir;
use widthlint_linter::project::{Disk, FileReport, Options, Project};
use widthlint_rules::RULES;

const USER: &str = "use crate::sizes::Total;
pub fn stage(chunks: &[Vec<u8>]) -> Total {
    let mut staged_bytes: Total = 0;
    for chunk in chunks {
        staged_bytes += chunk.len() as Total;
    }
    staged_bytes
}
";

fn project_of(files: &[(&str, &str)]) -> (TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let options = Options { cwd: folder.path().into(), ..Options::default() };
    (folder, Project::new(Arc::new(Disk), RULES, options).unwrap())
}

fn rules_of(report: &FileReport) -> Vec<&str> {
    assert_eq!(report.skipped, None);
    report.findings.iter().map(|finding| finding.rule.name).collect()
}

#[test]
fn a_declaration_in_another_file_is_shown_and_its_change_is_seen() {
    let (folder, project) =
        project_of(&[("lib.rs", ""), ("user.rs", USER), ("sizes.rs", "pub type Total = u32;")]);
    let (user, sizes) = (Path::new("user.rs"), folder.path().join("sizes.rs"));
    let report = project.check(user);
    assert_eq!(rules_of(&report), ["narrow-accumulator"]);
    assert!(report.consulted.iter().any(|path| **path == sizes));
    assert_eq!(report.unresolved, [""; 0]);

    // Text that is not the file's own stays out of what others import.
    project.check_bytes(&sizes, "pub type Total = u64;".into());
    assert_eq!(rules_of(&project.check(user)), ["narrow-accumulator"]);

    std::fs::write(&sizes, "pub type Total = u64;").unwrap();
    project.invalidate_file(&sizes);
    assert!(rules_of(&project.check(user)).is_empty());

    std::fs::remove_file(&sizes).unwrap();
    project.invalidate_file(&sizes);
    assert_eq!(project.check(user).unresolved, ["crate.sizes"]);
}

#[test]
fn files_that_import_each_other_give_the_same_findings_from_any_thread() {
    let first = format!("{USER}pub type Other = u32;");
    let second = USER.replace("sizes::Total", "first::Other as Total");
    let sizes = format!("{second}pub type Shared = crate::first::Other;");
    let first = first.replace("sizes::Total", "sizes::Shared as Total");
    for _ in 0..16 {
        let (_folder, project) =
            project_of(&[("lib.rs", ""), ("first.rs", &first), ("sizes.rs", &sizes)]);
        std::thread::scope(|scope| {
            for name in ["first.rs", "sizes.rs", "sizes.rs", "first.rs"] {
                let project = &project;
                scope.spawn(move || {
                    assert_eq!(rules_of(&project.check(Path::new(name))), ["narrow-accumulator"])
                });
            }
        });
    }
}

#[test]
fn a_module_is_found_where_its_path_attribute_puts_it() {
    let wide = "pub type Total = u64;";
    for (root, module) in [
        ("#[path = \"moved.rs\"] mod sizes;", "sizes"),
        ("#[cfg_attr(unix, path = \"moved.rs\")] mod sizes;", "sizes"),
        ("#[path = \"parent.rs\"] mod outer;", "outer::moved"),
    ] {
        let user = USER.replace("sizes", module);
        let (folder, project) = project_of(&[
            ("lib.rs", root),
            ("user.rs", &user),
            ("parent.rs", "pub mod moved;"),
            ("moved.rs", "pub type Total = u32;"),
        ]);
        let (user, moved) = (Path::new("user.rs"), folder.path().join("moved.rs"));
        assert_eq!(rules_of(&project.check(user)), ["narrow-accumulator"], "{root}");
        std::fs::write(&moved, wide).unwrap();
        project.invalidate_file(&moved);
        assert!(rules_of(&project.check(user)).is_empty());
    }
}
