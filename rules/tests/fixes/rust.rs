use crate::check;

const BACKLOG: &str = "pub struct Backlog { queued: u32 }\n\
    impl Backlog { pub fn push(&mut self, body: &[u8]) { self.queued += body.len() as u32; } }\n@";

#[test]
fn a_late_cast_moves_to_the_operands() {
    check(
        "a.rs",
        "pub fn frame(width: u32, height: u32, rows: i32, cols: i32) -> Vec<u8> { vec![0; @] }",
        &[
            "«(width * height * 4) as usize→width as usize * height as usize * 4»",
            "«(width * height + width) as usize→width as usize * height as usize + width as usize»",
            "(«rows * cols→rows as i64 * cols as i64») as usize",
            "«u64::from(width * height)→(width as u64 * height as u64)» as usize",
        ],
    );
}

#[test]
fn a_local_is_widened_where_all_its_uses_allow() {
    check(
        "a.rs",
        "pub fn frame(width: u32, height: u32) -> Vec<u8> { @ vec![0; bytes as usize] }",
        &[
            "let bytes«→: u64» = «width→u64::from(width)» * «height→u64::from(height)» * «4u32→4u64»;",
            "let bytes = width * height * 4; keep(bytes);",
            "let bytes = width * height * 4; keep!(=> bytes);",
        ],
    );
    check(
        "a.rs",
        "pub fn total(chunks: &[Vec<u8>]) -> u64 { @ }",
        &[
            "let mut bytes: «u32→u64» = 0; for chunk in chunks { bytes += chunk.len() as «u32→u64»; } \
           println!(\"{}\", bytes); bytes as u64",
        ],
    );
}

#[test]
fn a_truncating_cast_is_checked_in_the_words_of_its_edition() {
    let folder = tempfile::tempdir().unwrap();
    let short = "u32::try_from(file_size)";
    let long = "core::convert::TryInto::<u32>::try_into(file_size)";
    for (edition, conversion) in [
        ("edition = '2021'", short),
        ("edition.workspace = true\n[workspace.package]\nedition = '2024'", short),
        ("edition = '2018'", long),
        ("", long),
    ] {
        std::fs::write(folder.path().join("Cargo.toml"), format!("[package]\n{edition}")).unwrap();
        let case = format!("«file_size as u32→{conversion}.expect(\"too large for u32\")»");
        check(folder.path().join("a.rs"), "pub fn size(file_size: u64) -> u32 { @ }", &[&case]);
    }
}

#[test]
fn a_cast_stays_where_no_check_would_compile() {
    check("a.rs", "@", &["pub const fn size(file_size: u64) -> u32 { file_size as u32 }"]);
}

#[test]
fn a_field_is_widened_with_its_uses() {
    check(
        "a.rs",
        &BACKLOG.replace("u32", "«u32→u64»"),
        &[
            "// Nothing else is queued.",
            "fn new() -> Backlog { Backlog { queued: «0u32→0u64» } }",
            "fn new() -> Backlog { Backlog { queued: 4 * 1024 } }",
            "#[cfg(test)]\nmod tests { fn new() -> super::Backlog { super::Backlog { queued: 0 } } }",
            "fn resume(start: u32) -> Backlog { Backlog { queued: «start→u64::from(start)» } }",
            "fn is_full(it: &Backlog, room: u32) -> bool { it.queued + 1 > «room→u64::from(room)» }",
        ],
    );
}

#[test]
fn a_field_stays_if_one_use_cannot_follow() {
    check(
        "a.rs",
        BACKLOG,
        &[
            "const FULL: Backlog = Backlog { queued: u32::MAX };",
            "macro_rules! with { ($n:expr) => { Backlog { queued: $n } } }",
            "const fn resume(start: u32) -> Backlog { Backlog { queued: start } }",
            "fn resume(queued: u32) -> Backlog { Backlog { queued } }",
            "fn new() -> Backlog { let start = 0; Backlog { queued: start } }",
            "fn read(it: Backlog) -> u32 { let Backlog { queued } = it; queued }",
            "fn read(it: &Backlog) -> u32 { it.queued }",
            "fn copy(it: &mut Backlog, other: &other::Backlog2) { it.queued = other.queued; }",
            "#[cfg(test)]\nmod tests { fn read(it: super::Backlog) -> u32 { it.queued } }",
        ],
    );
}

#[test]
fn a_field_that_describes_bytes_stays() {
    let template = format!("@\n{}", BACKLOG.replace('@', ""));
    check("a.rs", &template, &["#[repr(C)]", "#[derive(Clone, serde::Serialize)]"]);
}
