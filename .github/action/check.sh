#!/usr/bin/env bash
# The check step of action.yml. Inputs arrive in the environment, so none is read as shell code.
set -eo pipefail

read -r -a args <<<"${INPUT_ARGS//$'\n'/ }"

if [[ -n $INPUT_BASE ]]; then
  fetch=(git fetch --quiet --no-tags)
  # Checkouts are shallow by default, and then lack the merge base.
  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
    fetch+=(--unshallow)
  fi
  base=refs/remotes/origin/$INPUT_BASE
  # A full checkout needs no fetch, and may have dropped its credentials.
  if [[ ${fetch[*]} == *--unshallow ]] || ! git show-ref --quiet --verify "$base"; then
    "${fetch[@]}" origin "+refs/heads/$INPUT_BASE:$base"
  fi
  args+=(--since "$base")
fi

args+=(--)
while IFS= read -r path; do
  if [[ -n $path ]]; then
    args+=("$path")
  fi
done <<<"$INPUT_PATHS"

if [[ -n $INPUT_SARIF_FILE ]]; then
  # The run below gives the same messages and the same status.
  "$WIDTHLINT" check --output-format sarif --output-file "$INPUT_SARIF_FILE" "${args[@]}" || true
fi
exec "$WIDTHLINT" check --output-format github "${args[@]}"
