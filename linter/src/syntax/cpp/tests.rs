use std::path::Path;

use super::lower;

/// Prints the share of the C++ and CUDA under `WIDTHLINT_CORPUS` that is lost to parse errors.
#[test]
#[ignore = "needs a folder of real code in WIDTHLINT_CORPUS"]
fn loses_at_most_one_percent_of_a_corpus() {
    let folder = std::env::var("WIDTHLINT_CORPUS").expect("WIDTHLINT_CORPUS names a folder");
    let is_cpp = |path: &Path| {
        let extension = path.extension().and_then(|extension| extension.to_str());
        matches!(extension, Some("c" | "cc" | "cpp" | "cu" | "cuh" | "h" | "hip" | "hpp"))
    };
    let (mut total, mut lost, mut files, mut damaged) = (0, 0, 0, 0);
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten() {
        let text = is_cpp(entry.path()).then(|| std::fs::read_to_string(entry.path()).ok());
        let Some(text) = text.flatten().filter(|text| !text.contains("{%")) else { continue };
        let module = lower(&text).expect("no real file is refused");
        let mut is_lost = vec![false; text.len()];
        for span in &module.unparsed {
            is_lost[span.range()].fill(true);
            let line = text[..span.start as usize].lines().count();
            let start: String = text[span.range()].chars().take(60).collect();
            println!("{}\t{}:{line}\t{start:?}", span.range().len(), entry.path().display());
        }
        total += text.len();
        lost += is_lost.iter().filter(|&&is_lost| is_lost).count();
        files += 1;
        damaged += usize::from(!module.unparsed.is_empty());
    }
    println!("lost {lost} of {total} bytes, in {damaged} of {files} files");
    assert!(lost * 100 <= total);
}
