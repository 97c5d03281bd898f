use widthlint_linter::analysis::{Assumptions, Quantity, Scale};
use widthlint_linter::project::{Config, ScaleChoice, Skip};
use widthlint_linter::report::Confidence;

use crate::tree::Tree;

/// A likely finding on line 1 and a possible one on line 2.
const CODE: &str = "a = hazard\nb = maybe\n";

#[test]
fn each_home_is_read() {
    for (name, header) in [
        ("widthlint.toml", "\u{feff}"),
        ("pyproject.toml", "[tool.widthlint]\r\n"),
        ("Cargo.toml", "[package.metadata.widthlint]\n"),
        ("Cargo.toml", "[workspace.metadata.widthlint]\n"),
    ] {
        let tree =
            Tree::new(&[(name, &format!("{header}confidence = 'possible'")), ("x/a.py", CODE)]);
        assert_eq!(tree.lines("x/a.py"), [1, 2], "{header}");
    }
}

#[test]
fn the_nearest_table_wins_and_other_manifests_are_passed_over() {
    let tree = Tree::new(&[
        ("widthlint.toml", "ignore = ['words']"),
        ("own/pyproject.toml", "[tool.widthlint]"),
        ("own/a.py", CODE),
        ("plain/pyproject.toml", "[project]\ndependencies = ['widthlint']"),
        ("plain/Cargo.toml", "{{ a template }}"),
        ("plain/a.py", CODE),
    ]);
    assert_eq!((tree.lines("own/a.py"), tree.lines("plain/a.py")), (vec![1], vec![]));
}

#[test]
fn overrides_apply_by_path_and_options_win() {
    let settings = "ignore = ['words']\n\
        [[overrides]]\npaths = ['kernels', 'tests/real']\nselect = ['words']\ntest = false\n\
        [[overrides]]\npaths = ['kernels/**/new_*.py']\nconfidence = 'possible'";
    let mut tree = Tree::new(&[("widthlint.toml", settings)]);
    for (path, lines) in [
        ("a.py", &[][..]),
        ("kernels/a.py", &[1]),
        ("kernels/x/new_a.py", &[1, 2]),
        ("tests/real/a.py", &[1]),
    ] {
        tree.write(path, CODE);
        assert_eq!(tree.lines(path), lines, "{path}");
    }
    tree.options.select = Some(vec!["words".into()]);
    tree.options.confidence = Some(Confidence::Likely);
    assert_eq!((tree.lines("a.py"), tree.lines("kernels/x/new_a.py")), (vec![1], vec![1]));
}

#[test]
fn a_named_file_or_none_replaces_the_nearest() {
    let mut tree = Tree::new(&[
        ("widthlint.toml", "broken ="),
        ("ci/strict.toml", "confidence = 'possible'\nexclude = ['x/gen']"),
        ("a.py", CODE),
        ("x/gen/b.py", ""),
    ]);
    tree.options.config = Config::Isolated;
    assert_eq!(tree.lines("a.py"), [1]);
    tree.options.config = Config::File("ci/strict.toml".into());
    assert_eq!(tree.lines("a.py"), [1, 2]);
    assert_eq!(tree.discover(&["."]), ["a.py"]);
}

#[test]
fn extend_builds_up_the_assumptions() {
    let tree = Tree::new(&[
        (
            "base.toml",
            "oldest-torch = '2.10.1'\njax-x64 = true\n\
            [scale]\nbytes = '2^31'\ntokens = 1e9\nsteps = 5\n\
            [vocabulary]\nnames = { seen = 'samples' }\nbackoff-functions = ['nap']",
        ),
        (
            "p/widthlint.toml",
            "extend = '../base.toml'\noldest-numpy = '1.26'\n\
            scale = { steps = 50_000, pointer-width = 32 }\n\
            vocabulary = { backoff-functions = ['doze'], widening-functions = ['wide'] }\n\
            [[overrides]]\npaths = ['a.py']\nscale.classes = 10",
        ),
    ]);
    let scale = Scale {
        bytes: 1 << 31,
        tokens: 1_000_000_000,
        steps: 50_000,
        classes: 10,
        pointer_width: 32,
        ..Scale::default()
    };
    let expected = Assumptions {
        scale,
        oldest_torch: Some((2, 10)),
        oldest_numpy: Some((1, 26)),
        jax_x64: true,
        names: [("seen".into(), Quantity::Samples)].into(),
        backoff_functions: vec!["nap".into(), "doze".into()],
        widening_functions: vec!["wide".into()],
    };
    assert_eq!(tree.project().assumptions(&tree.path("p/a.py")), Ok(expected));
}

#[test]
fn a_model_and_the_command_line_set_the_released_keys() {
    let tree = Tree::new(&[
        (
            "p/widthlint.toml",
            "[scale]\nmodel = 'm'\nbatch = 4\n[[overrides]]\npaths = ['a.py']\nscale.steps = 1",
        ),
        ("p/m/config.json", r#"{"vocab_size": 1000, "max_position_embeddings": 512}"#),
        ("other.json", r#"{"vocab_size": 2000}"#),
    ]);
    let sizes = |assignments: &[&str]| {
        let assignments: Vec<_> = assignments.iter().map(|it| it.to_string()).collect();
        let choice = ScaleChoice::new(&tree.options.cwd, &assignments).unwrap();
        let project = tree.project().with_scale(&choice);
        let scale = project.assumptions(&tree.path("p/a.py")).unwrap().scale;
        (scale.vocabulary, scale.batch_tokens, scale.steps, scale.pointer_width)
    };
    assert_eq!(sizes(&[]), (1000, 2048, 1, 64));
    assert_eq!(sizes(&["sequence=1Ki", "steps=5", "steps = 2k"]), (1000, 4096, 2000, 64));
    assert_eq!(sizes(&["model=other.json", "pointer-width=32"]), (2000, 1 << 22, 1, 32));
    assert_eq!(sizes(&["vocabulary=151,936", "model=other.json", "symbols.a.b=1"]).0, 151_936);
}

#[test]
fn errors_give_the_file_the_line_and_the_nearest_spelling() {
    for (text, line, message) in [
        ("\nexlude = []", 3, "unknown key `exlude`; did you mean `exclude`?"),
        ("jax_x64 = true", 2, "did you mean `jax-x64`?"),
        ("select = [\n'quiet',\n'word']", 4, "unknown rule `word`; did you mean `words`?"),
        ("confidence = 'Likley'", 2, "unknown value `Likley`; did you mean `likely`?"),
        ("[tool.widthlint.scale]\ntensor_elems = 1", 3, "did you mean `tensor-elements`?"),
        ("[tool.widthlint.scale]\nsteps = 1\nbytes = '4 gigs'", 4, "is no size"),
        ("scale.num_experts = 8", 2, "did you mean `experts`?"),
        ("scale.seq_len = 8", 2, "did you mean `sequence`?"),
        ("scale.gpus = 8", 2, "unknown key `gpus`; expected one of `model`, "),
        ("scale.symbols.n = -1", 2, "is no size"),
        ("\nscale.model = 'gone.json'", 3, "the model `gone.json` does not exist"),
        ("scale.model = 'a.py'", 2, "the model `a.py` is not JSON"),
        ("scale.bytes = 0", 2, "is no size"),
        ("scale.bytes = '2^64'", 2, "is no size"),
        ("scale.pointer-width = 16", 2, "32 or 64"),
        ("\noldest-torch = 2.10", 3, "in quotes"),
        ("vocabulary.names.n = 'byte'", 2, "did you mean `bytes`?"),
        ("[[tool.widthlint.overrides]]\npaths = ['a']\nignore = ['quite']", 4, "`quiet`"),
        ("exclude = ['a',\n'b[']", 3, "unclosed"),
        ("exclude = 'a'", 2, "expected a sequence"),
        ("extend = 'pyproject.toml'", 2, "extends this file in turn"),
        ("extend = 'gone.toml'", 2, "`gone.toml` does not exist"),
        ("\nselect = [", 3, "unclosed"),
    ] {
        let tree =
            Tree::new(&[("pyproject.toml", &format!("[tool.widthlint]\n{text}")), ("a.py", "")]);
        let error = tree.project().discover(&[".".into()]).unwrap_err();
        assert_eq!(
            (&error.path, error.line),
            (&Some(tree.path("pyproject.toml")), Some(line)),
            "{error}"
        );
        assert!(error.message.contains(message), "{error}");
        assert_eq!(tree.check("a.py").skipped, Some(Skip::Settings(error)));
    }
}

#[test]
fn an_unknown_rule_among_the_options_is_refused() {
    let mut tree = Tree::new(&[]);
    tree.options.ignore = vec!["wrds".into()];
    let error = tree.try_project().err().unwrap();
    assert_eq!(error.to_string(), "unknown rule `wrds`; did you mean `words`?");
}
