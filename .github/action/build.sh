#!/usr/bin/env bash
# The build step of action.yml.
set -eo pipefail

# The variable wins over whatever the checkout pins, and over an earlier step's choice.
export RUSTUP_TOOLCHAIN=stable
exec cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/widthlint"
