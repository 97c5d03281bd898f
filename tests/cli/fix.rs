//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::fs;

use crate::scratch::{COUNTER, NONE, Outcome, PRODUCT, Scratch, TOTAL, notebook};

const FIX_ALL: &str = "check --fix --unsafe-fixes";

/// `COUNTER` as people save it, each before and after its fix.
fn saved_forms() -> Vec<(&'static str, Vec<u8>, Vec<u8>)> {
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let form = |name, text: &str, save: fn(&str) -> Vec<u8>| {
        (name, save(text), save(&text.replace("int32", "int64")))
    };
    vec![
        form("plain.py", COUNTER, |text| text.into()),
        form("windows.py", COUNTER, |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into()
        }),
        form("old mac.py", COUNTER, |text| text.replace('\n', "\r").into()),
        form("deep/não acaba.py", COUNTER, |text| text.trim_end().into()),
        form("utf16.py", COUNTER, utf16),
        form("a.ipynb", &notebook(), |text| text.into()),
    ]
}

#[test]
fn unsafe_fixes_wait_for_their_flag_and_a_second_run_changes_nothing() {
    let project = Scratch::with(&[("product.rs", PRODUCT), ("total.rs", TOTAL)]);
    project
        .run("check")
        .exits(1)
        .tells("1 safe fix (--fix) and 1 unsafe fix (--fix --unsafe-fixes)");
    assert_eq!(project.places("--unsafe-fixes"), ["product.rs:2", "total.rs:7"]);

    assert_eq!(project.places("--fix"), ["total.rs:7"]);
    assert_eq!(project.read("total.rs"), TOTAL);
    project.run(FIX_ALL).exits(0).tells("total.rs: unsafe fix: ").tells("Applied 1 fix in 1 file.");
    assert_eq!(project.read("total.rs"), TOTAL.replace("u32", "u64"));

    let fixed = project.read("product.rs");
    assert!(!project.run(FIX_ALL).exits(0).stderr.contains("Applied"));
    assert_eq!(project.read("product.rs"), fixed);
}

#[test]
fn every_other_byte_is_kept() {
    for (name, before, after) in saved_forms() {
        let project = Scratch::with(&[]);
        project.write(name, before);
        project.run(FIX_ALL).exits(0);
        assert_eq!(fs::read(project.path(name)).unwrap(), after, "{name}");
    }
}

#[test]
fn git_applies_the_diff_and_gets_what_fix_gives() {
    let project = Scratch::with(&[]);
    project.git("init");
    saved_forms().iter().for_each(|(name, before, _)| project.write(name, before));
    project
        .run("check --diff --unsafe-fixes --output-file fix.patch")
        .exits(1)
        .tells("Would apply 6 fixes");
    for (name, before, _) in saved_forms() {
        assert_eq!(fs::read(project.path(name)).unwrap(), before, "{name}");
    }
    project.git("apply fix.patch");
    for (name, _, after) in saved_forms() {
        assert_eq!(fs::read(project.path(name)).unwrap(), after, "{name}");
    }
    assert_eq!(project.run("check --diff --unsafe-fixes").exits(0).stdout, "");
}

#[test]
fn a_file_that_did_not_decode_cleanly_is_left_alone() {
    let project = Scratch::with(&[]);
    let latin1 = [b"# caf\xe9\n", COUNTER.as_bytes()].concat();
    project.write("a.py", &latin1);
    project.run(FIX_ALL).exits(1).tells("a.py: not fixed: it is not valid UTF-8").prints("a.py:5:");
    assert_eq!(fs::read(project.path("a.py")).unwrap(), latin1);
}

#[test]
fn hidden_findings_are_not_fixed() {
    let project = Scratch::with(&[("a.py", COUNTER)]);
    project.run("check --write-baseline known.json").exits(0);
    assert_eq!(project.places("--fix --unsafe-fixes --baseline known.json"), NONE);
    assert_eq!(project.read("a.py"), COUNTER);
}

#[test]
fn fixed_standard_input_goes_to_standard_output() {
    let project = Scratch::with(&[("a.py", "on disk")]);
    let run = |flags| {
        let mut command = project.command(&format!("check --stdin-filename a.py {flags} -"));
        Outcome::of(&mut command, COUNTER.as_bytes())
    };
    assert_eq!(run("--fix --unsafe-fixes").exits(0).stdout, COUNTER.replace("int32", "int64"));
    assert_eq!(run("--fix").exits(1).tells("narrow-counter").stdout, COUNTER);
    assert_eq!(project.read("a.py"), "on disk");
}

#[cfg(unix)]
#[test]
fn modes_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Scratch::with(&[("real/a.py", COUNTER), ("hard.py", COUNTER)]);
    fs::set_permissions(project.path("real/a.py"), fs::Permissions::from_mode(0o751)).unwrap();
    symlink("real/a.py", project.path("link.py")).unwrap();
    fs::hard_link(project.path("hard.py"), project.path("twin.txt")).unwrap();

    let patch = project.run("check --diff --unsafe-fixes link.py real").stdout;
    assert_eq!(
        Vec::from_iter(patch.lines().filter(|it| it.starts_with("+++"))),
        ["+++ b/real/a.py"]
    );

    project.run(FIX_ALL).exits(1).tells("hard.py: not fixed").prints("hard.py:4:");
    assert_eq!(project.read("hard.py"), COUNTER);
    assert!(project.path("link.py").is_symlink());
    assert_eq!(project.read("real/a.py"), COUNTER.replace("int32", "int64"));
    assert_eq!(project.path("real/a.py").metadata().unwrap().permissions().mode() & 0o7777, 0o751);
    assert_eq!(fs::read_dir(project.path("real")).unwrap().count(), 1);
}

#[test]
fn a_read_only_file_is_left_alone_even_by_root() {
    let project = Scratch::with(&[("a.py", COUNTER)]);
    let mut permissions = project.path("a.py").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("a.py"), permissions).unwrap();
    project.run(FIX_ALL).exits(1).tells("a.py: not fixed: it is read-only");
    assert_eq!(project.read("a.py"), COUNTER);
}

#[cfg(unix)]
#[test]
fn extended_attributes_are_kept() {
    let project = Scratch::with(&[("a.py", COUNTER)]);
    match xattr::set(project.path("a.py"), "user.origin", b"kept") {
        Err(error) if error.kind() == std::io::ErrorKind::Unsupported => return,
        outcome => outcome.unwrap(),
    }
    project.run(FIX_ALL).exits(0);
    assert_eq!(xattr::get(project.path("a.py"), "user.origin").unwrap().unwrap(), b"kept");
}

#[cfg(unix)]
#[test]
fn no_temporary_file_outlives_a_signal() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    const FILES: usize = 20;
    let before = format!("{PRODUCT}// {}\n", "padding ".repeat(20_000));
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        // A run may end before its temporary file is seen.
        let was_ended = (0..50).any(|_| {
            let project = Scratch::with(&[]);
            (0..FILES).for_each(|index| project.write(format!("{index}.rs"), &before));
            let count = || fs::read_dir(project.path("")).unwrap().count();
            let mut command = project.command("check --fix");
            crate::scratch::set_signal(&mut command, signal, libc::SIG_DFL);
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            while child.try_wait().unwrap().is_none() {
                if count() > FILES {
                    // SAFETY: the child has not been waited for, so the id is still its own.
                    unsafe { libc::kill(child.id() as i32, signal) };
                    break;
                }
            }
            let status = child.wait().unwrap();
            assert_eq!(count(), FILES);
            assert!((0..FILES).all(|it| project.read(&format!("{it}.rs")).len() >= before.len()));
            status.signal() == Some(signal)
        });
        assert!(was_ended, "signal {signal} never ended a run");
    }
}
