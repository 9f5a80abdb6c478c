name: evalgate
description: Runs your evaluations against the base of a pull request, and shows the verdict to its reviewers.

inputs:
  command:
    description: The Bash command that runs the suites, such as `evalgate run`.
    default: cargo test --no-fail-fast
  working-directory:
    description: Where the command runs.
    default: .
  label:
    description: The label by which a maintainer accepts a pull request's own snapshots and settings. With `:SUITE` after it, it does so for that suite alone.
    default: evalgate-accept
  comment:
    description: Whether to keep the report in one comment on the pull request (`true` or `false`).
    default: "false"
  name:
    description: The name of the artefact and of the comment. Each use within a workflow needs its own.
    default: evalgate-report
  token:
    description: Reads labels in the merge queue and writes the comment. The command is not given it.
    default: ${{ github.token }}

outputs:
  report-dir:
    description: The folder that holds the reports.
    value: ${{ steps.prepare.outputs.report-dir }}

runs:
  using: composite
  steps:
    - name: Choose the baseline
      id: prepare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/prepare.sh"
      env:
        LABEL: ${{ inputs.label }}
        TOKEN: ${{ inputs.token }}

    - name: Run the suites
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        EVALGATE_REPORT_DIR: ${{ steps.prepare.outputs.report-dir }}
        GATE_COMMAND: ${{ inputs.command }}
        GATE_BASE: ${{ steps.prepare.outputs.base }}
        GATE_ACCEPTED: ${{ steps.prepare.outputs.accepted }}
        GATE_APPROVED: ${{ steps.prepare.outputs.approved }}

    - name: Upload the reports
      id: upload
      if: ${{ !cancelled() && steps.prepare.outcome == 'success' }}
      # GitHub Enterprise Server refuses this upload, which must not fail a gate that passed.
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.prepare.outputs.report-dir }}
        if-no-files-found: ignore
        overwrite: true

    - name: Show the verdict
      if: ${{ !cancelled() && steps.prepare.outcome == 'success' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/publish.sh"
      env:
        REPORT_DIR: ${{ steps.prepare.outputs.report-dir }}
        ACCEPTED: ${{ steps.prepare.outputs.accepted }}
        RUN_OUTCOME: ${{ steps.run.outcome }}
        ARTEFACT_URL: ${{ steps.upload.outputs.artifact-url }}
        COMMENT: ${{ inputs.comment }}
        LABEL: ${{ inputs.label }}
        NAME: ${{ inputs.name }}
        TOKEN: ${{ inputs.token }}
