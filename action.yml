name: widthlint
description: Annotates a pull request with its integer-width hazards, and can write SARIF.

inputs:
  paths:
    description: Files and folders to check, one on each line.
    default: .
  base:
    description: >-
      A branch of origin. Only findings that the merge base with it did not have are reported.
      Empty reports every finding. By default, the branch that the pull request targets.
    default: ${{ github.base_ref }}
  sarif-file:
    description: Where to write the same findings as SARIF.
    default: ""
  args:
    description: More arguments for `widthlint check`, separated by white space.
    default: ""
  executable:
    description: An installed widthlint to run. By default the Action builds its own version with cargo.
    default: ""

runs:
  using: composite
  steps:
    - name: Build widthlint
      if: inputs.executable == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh"
    - name: Check
      shell: bash
      env:
        WIDTHLINT: ${{ inputs.executable || format('{0}/widthlint/bin/widthlint', runner.temp) }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/check.sh"
