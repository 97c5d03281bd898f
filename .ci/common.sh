# shellcheck shell=bash
# What the jobs share. Each starts in the checkout, with an empty folder outside it as $scratch.
set -euo pipefail

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$checkout"
# One folder for every build, so that maturin, `cargo install` and pre-commit compile each dependency once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}
tools=$CARGO_TARGET_DIR/ci-tools
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

use_python_tools() {
  if ! cmp -s "$checkout/.ci/requirements.txt" "$tools/python/requirements.txt"; then
    python3 -m venv --clear "$tools/python"
    "$tools/python/bin/pip" install --quiet --requirement "$checkout/.ci/requirements.txt"
    cp "$checkout/.ci/requirements.txt" "$tools/python"
  fi
  PATH=$tools/python/bin:$PATH
}

# Puts a release build first on PATH, or the binary that $WIDTHLINT names.
use_widthlint() {
  if [[ -z ${WIDTHLINT:-} ]]; then
    cargo build --quiet --release --locked
    WIDTHLINT=$CARGO_TARGET_DIR/release/widthlint
  fi
  mkdir "$scratch/bin"
  cp "$WIDTHLINT" "$scratch/bin/widthlint"
  PATH=$scratch/bin:$PATH
}

# copy_crate NAME VERSION: unpacks a published crate into $scratch/NAME.
copy_crate() {
  local asker=$scratch/asks-for-$1 manifest
  cargo new --quiet --lib --vcs none "$asker"
  echo "$1 = { version = \"=$2\", default-features = false }" >>"$asker/Cargo.toml"
  manifest=$(cargo metadata --quiet --format-version 1 --filter-platform host-tuple --manifest-path "$asker/Cargo.toml" |
    grep -o "\"[^\"]*/$1-$2/Cargo.toml\"" | tr -d '"')
  cp -R "$(dirname "$manifest")" "$scratch/$1"
}

# new_repository FOLDER: makes one, and goes there.
new_repository() {
  git init --quiet --initial-branch main "$1"
  cd "$1"
  git config user.name CI
  git config user.email ci@example.invalid
}

# write_total FILE TYPE: a total of bytes, which is a hazard as a u32 and none as a u64.
write_total() {
  mkdir -p "$(dirname "$1")"
  cat >"$1" <<EOF
pub struct Upload {
    sent_bytes: $2,
}

impl Upload {
    pub fn send(&mut self, chunk: &[u8]) {
        self.sent_bytes += chunk.len() as $2;
    }
}
EOF
}

# expect STATUS COMMAND...: runs it, and keeps all that it prints in $output.
expect() {
  local status=0
  output=$("${@:2}" 2>&1) || status=$?
  [[ $status == "$1" ]] || fail "\`${*:2}\` exited with $status, not $1: $output"
}

printed() {
  [[ $output == *"$1"* ]] || fail "no \`$1\` in: $output"
}

not_printed() {
  [[ $output != *"$1"* ]] || fail "\`$1\` in: $output"
}
