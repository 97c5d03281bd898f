use std::path::PathBuf;

use widthlint_linter::project::MAX_FILE_BYTES;
use widthlint_linter::report::Confidence;

use crate::tree::Tree;

fn empty_files(paths: &[&str]) -> Tree {
    Tree::new(&paths.iter().map(|&path| (path, "")).collect::<Vec<_>>())
}

#[test]
fn default_excludes_are_relative_to_the_project() {
    let tree = empty_files(&[
        "build/p/.git/HEAD",
        "build/p/a.cu",
        "build/p/b.hip",
        "build/p/src/target/c.rs",
        "build/p/pkg/dist/d.py",
        "build/p/target/e.rs",
        "build/p/.venv/f.py",
        "build/p/web/node_modules/g.c",
        "build/p/._a.cu",
        "build/p/notes.txt",
    ]);
    let kept =
        ["a.cu", "b.hip", "pkg/dist/d.py", "src/target/c.rs"].map(|it| format!("build/p/{it}"));
    assert_eq!(tree.discover(&["build/p"]), kept);
    assert!(!tree.project().is_excluded(&tree.path("build/p/a.cu")));
}

#[test]
fn gitignore_and_excludes_give_way_to_a_named_file_unless_forced() {
    let mut tree = empty_files(&[
        "a.py",
        "made/b.py",
        "x/vendor/c.py",
        "x/gen/d.py",
        "gen/e.py",
        "build/f.py",
        "g_pb2.py",
    ]);
    tree.write(".gitignore", "made/\n");
    tree.write("widthlint.toml", "exclude = ['vendor', 'x/gen', '!build']");
    tree.options.exclude = vec!["*_pb2.py".into()];
    assert_eq!(tree.discover(&["."]), ["a.py", "build/f.py", "gen/e.py"]);

    let named = ["./a.py", "x/../a.py", "g_pb2.py", "x/vendor/c.py", "x/gen"];
    assert_eq!(tree.discover(&named), ["a.py", "g_pb2.py", "x/gen/d.py", "x/vendor/c.py"]);
    tree.options.force_exclude = true;
    assert_eq!(tree.discover(&named), ["a.py"]);

    tree.options.cwd = tree.path("x");
    assert!(tree.discover(&["."]).is_empty());
}

#[test]
fn other_files_are_accounted_for() {
    let tree = empty_files(&["k/a.metal", "k/b.wgsl", "README.md"]);
    let found = tree.project().discover(&["k", "README.md", "gone.py"].map(PathBuf::from)).unwrap();
    assert!(found.files.is_empty());
    assert_eq!(found.unread_kernels.len(), 2);
    assert_eq!(found.unsupported, [tree.path("README.md")]);
    assert_eq!(Vec::from_iter(found.skipped.iter().map(|(path, _)| path)), [&tree.path("gone.py")]);
}

#[cfg(target_os = "linux")]
#[test]
fn loops_dangling_links_pipes_and_sockets_stop_nothing() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink, net::UnixListener};

    let tree = Tree::new(&[("a.py", "a = hazard\n")]);
    symlink(".", tree.path("loop")).unwrap();
    symlink("self.py", tree.path("self.py")).unwrap();
    symlink("gone", tree.path("dangling.py")).unwrap();
    symlink("a.py", tree.path("link.py")).unwrap();
    let _socket = UnixListener::bind(tree.path("socket.py")).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(tree.path("pipe.py")).status().unwrap().success()
    );
    let latin1_name = std::ffi::OsStr::from_bytes(b"caf\xe9.py");
    tree.write(latin1_name, "a = hazard\n");

    assert_eq!(tree.discover(&["."]), ["a.py", "caf\u{fffd}.py", "link.py"]);
    assert_eq!(crate::tree::check_in(&tree.project(), &tree.path(latin1_name)).findings.len(), 1);
    assert_eq!(tree.check("pipe.py").skipped.unwrap().to_string(), "not a regular file");
}

#[test]
fn binary_and_oversized_files_are_refused_with_the_reason() {
    let tree =
        Tree::new(&[("blob.cu", "\x7fELF\0\0"), ("huge.py", &"#".repeat(MAX_FILE_BYTES + 1))]);
    for (name, why) in [("blob.cu", "binary"), ("huge.py", "limit of 16 MiB")] {
        let reason = tree.check(name).skipped.unwrap().to_string();
        assert!(reason.contains(why), "{reason}");
    }
}

#[test]
fn test_files_are_told_by_their_path_within_the_project() {
    let mut tree = Tree::new(&[("tests/p/pyproject.toml", "")]);
    let tests = ["tests/a.py", "x/benches/a.py", "test_a.py", "a_test.py", "conftest.py"];
    let others = ["a.py", "fixtures/a.py", "examples/a.py", "latest.py", "contests/a.py"];
    for path in tests.iter().chain(&others) {
        let in_project = format!("tests/p/{path}");
        tree.write(&in_project, "a = hazard\n");
        let is_test = tests.contains(path);
        tree.options.confidence = None;
        assert_eq!(tree.lines(&in_project).is_empty(), is_test, "{path}");
        tree.options.confidence = Some(Confidence::Possible);
        assert_eq!(tree.check(&in_project).findings[0].confidence == Confidence::Possible, is_test);
    }
}
