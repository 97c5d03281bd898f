use widthlint_linter::project::Config;

use crate::tree::Tree;

/// Each row is a file, a name in it, and the file that the name leads to, if any. These files are made.
#[track_caller]
fn assert_leads(tree: &Tree, rows: &[(&str, &str, &str)]) {
    let files = rows.iter().flat_map(|&(from, _, to)| [from, to]).filter(|path| !path.is_empty());
    files.for_each(|path| tree.write(path, ""));
    let project = tree.project();
    for &(from, name, to) in rows {
        let found = project.resolve(&tree.path(from), name).map(|path| tree.relative(&path));
        assert_eq!(found.unwrap_or_default(), to, "`{name}` in {from}");
    }
}

#[test]
fn python_modules() {
    let mut tree = Tree::new(&[("pyproject.toml", ""), ("src/pkg/sub/torch.py", "")]);
    tree.options.config = Config::Isolated;
    assert_leads(
        &tree,
        &[
            ("src/pkg/sub/a.py", ".", "src/pkg/sub/__init__.py"),
            ("src/pkg/sub/a.py", "..", "src/pkg/__init__.py"),
            ("src/pkg/sub/a.py", "..b", "src/pkg/b.py"),
            ("src/pkg/sub/__init__.py", ".a", "src/pkg/sub/a.py"),
            ("src/pkg/sub/a.py", "pkg.b", "src/pkg/b.py"),
            ("src/pkg/sub/a.py", "pkg.b.NAME", ""),
            ("src/pkg/sub/a.py", "torch", ""),
            ("src/space/one/__init__.py", "space.two.c", "src/space/two/c.py"),
            ("tools/run.py", "pkg.sub", "src/pkg/sub/__init__.py"),
            ("tools/run.py", "helper", "tools/helper.py"),
            ("tools/run.py", "common.d", "common/d.py"),
        ],
    );
}

#[test]
fn a_module_named_setup_starts_no_project() {
    let tree = Tree::new(&[("space/one/__init__.py", "")]);
    assert_leads(&tree, &[("space/one/setup.py", "space.two", "space/two.py")]);
}

#[test]
fn a_checkout_that_is_itself_a_package() {
    let tree = Tree::new(&[("pkg/.git/HEAD", ""), ("pkg/__init__.py", "")]);
    assert_leads(&tree, &[("pkg/a.py", "pkg.b", "pkg/b.py")]);
}

#[test]
fn rust_modules_and_sibling_crates() {
    let tree = Tree::new(&[
        ("Cargo.toml", "[workspace.dependencies]\nmy-core = { path = 'core' }\nserde = '1'"),
        ("core/Cargo.toml", "[package]\nname = 'my-core'"),
        ("odd/Cargo.toml", "[package]\nname = 'odd'\n[lib]\npath = 'code/root.rs'"),
        (
            "app/Cargo.toml",
            "[package]\nname = 'app'\n[dependencies]\nmy-core.workspace = true\nserde.workspace = true\n\
          [target.'cfg(unix)'.dependencies]\nrenamed = { package = 'odd', path = '../odd' }",
        ),
    ]);
    assert_leads(
        &tree,
        &[
            ("app/src/lib.rs", "self.a", "app/src/a.rs"),
            ("app/src/lib.rs", "super", ""),
            ("app/src/a.rs", "self.b", "app/src/a/b/mod.rs"),
            ("app/src/a.rs", "b", "app/src/a/b/mod.rs"),
            ("app/src/a.rs", "super", "app/src/lib.rs"),
            ("app/src/a/b/mod.rs", "self.c", "app/src/a/b/c.rs"),
            ("app/src/a/b/c.rs", "super.super", "app/src/a.rs"),
            ("app/src/a/b/c.rs", "crate", "app/src/lib.rs"),
            ("app/src/a/b/c.rs", "crate.a.Type", ""),
            ("app/src/a.rs", "my_core", "core/src/lib.rs"),
            ("app/src/a.rs", "my_core.sizes", "core/src/sizes.rs"),
            ("app/src/a.rs", "renamed.x", "odd/code/x.rs"),
            ("app/src/a.rs", "serde", ""),
            ("odd/code/x.rs", "crate", "odd/code/root.rs"),
            ("app/src/main.rs", "crate", "app/src/main.rs"),
            ("app/src/bin/tool.rs", "app.a", "app/src/a.rs"),
            ("app/examples/demo.rs", "self.shared", "app/examples/shared/mod.rs"),
        ],
    );
}

#[test]
fn includes_stay_within_the_project() {
    let tree = Tree::new(&[("p/.git/HEAD", ""), ("outside.h", "")]);
    assert_leads(
        &tree,
        &[
            ("p/lib/src/ops/k.cu", "k.cuh", "p/lib/src/ops/k.cuh"),
            ("p/lib/src/ops/k.cu", "../util.h", "p/lib/src/util.h"),
            ("p/lib/src/ops/k.cu", "lib/types.h", "p/lib/include/lib/types.h"),
            ("p/lib/src/ops/k.cu", "other/table.inc", "p/other/table.inc"),
            ("p/other/table.inc", "next.h", "p/other/next.h"),
            ("p/lib/src/ops/k.cu", "outside.h", ""),
        ],
    );
}

#[test]
fn the_settings_add_places_that_come_first() {
    let settings = "include-paths = ['deps/inc']\npython-roots = ['libs/py']";
    let tree = Tree::new(&[("widthlint.toml", settings), ("include/t.h", ""), ("m.py", "")]);
    assert_leads(&tree, &[("k/a.cu", "t.h", "deps/inc/t.h"), ("k/a.py", "m", "libs/py/m.py")]);
}

#[test]
fn a_file_is_found_and_lost_as_it_is_announced() {
    let tree = Tree::new(&[]);
    let project = tree.project();
    let (importer, imported) = (tree.path("a.py"), tree.path("b.py"));
    assert_eq!(project.resolve(&importer, "b"), None);
    for is_present in [true, true, false, true] {
        if is_present {
            tree.write("b.py", "")
        } else {
            std::fs::remove_file(&imported).unwrap()
        }
        project.invalidate_file(&imported);
        assert_eq!(project.resolve(&importer, "b").as_deref(), is_present.then_some(&*imported));
    }
}
