name: wfgen
description: Check generated workflows for drift, and report what a pull request does to CI.

inputs:
  task:
    description: >-
      `check` annotates drift and, on a pull request, writes the report to the step summary and
      uploads it. `comment`, in a `workflow_run` job, keeps that report as a comment.
    default: check
  strict:
    description: Also fail on differences between variants that have no reason.
    default: "true"
  token:
    description: For `comment`. It needs to read actions and to write pull requests.
    default: ${{ github.token }}
  author:
    description: For `comment`. The login that the token comments as.
    default: github-actions[bot]

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install wfgen
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        TASK: ${{ inputs.task }}
      # -I keeps Python from importing the checkout's files in place of its own modules.
      run: |
        if [[ $TASK != check && $TASK != comment ]]; then
          echo "::error::The input 'task' must be check or comment."
          exit 2
        fi
        "$PYTHON" -I -m venv "$RUNNER_TEMP/wfgen"
        "$RUNNER_TEMP/wfgen/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH/../../.."

    - name: Check for drift
      if: inputs.task == 'check'
      shell: bash
      env:
        STRICT: ${{ inputs.strict == 'true' && 'yes' || '' }}
      run: |
        "$RUNNER_TEMP/wfgen/bin/wfgen" check --format github ${STRICT:+--strict}

    - id: report
      name: Write the report
      if: >-
        !cancelled() && steps.install.outcome == 'success'
        && inputs.task == 'check' && github.event_name == 'pull_request'
      shell: bash
      run: |
        "$RUNNER_TEMP/wfgen/bin/wfgen" report --format markdown \
          --save "$RUNNER_TEMP/wfgen-report.json" >> "$GITHUB_STEP_SUMMARY"

    - if: ${{ !cancelled() && steps.report.outcome == 'success' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: wfgen-report
        path: ${{ runner.temp }}/wfgen-report.json
        overwrite: true
        retention-days: 1

    # A stranger made this archive, so it goes in a folder of its own, away from all code.
    - if: inputs.task == 'comment'
      continue-on-error: true
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        name: wfgen-report
        path: ${{ runner.temp }}/wfgen-upload
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}

    - name: Comment
      if: inputs.task == 'comment'
      shell: bash
      env:
        AUTHOR: ${{ inputs.author }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        "$RUNNER_TEMP/wfgen/bin/wfgen" comment --author "$AUTHOR" "$RUNNER_TEMP/wfgen-upload/wfgen-report.json"
