name: wfgen
description: Check generated workflows for drift, and report what a pull request does to CI.

inputs:
  task:
    description: >-
      `check` annotates drift and, on a pull request, writes the report to the step summary and
      uploads it. `comment` keeps that report as a comment.
    default: check
  strict:
    description: Also fail on differences between variants that have no reason.
    default: "true"
  python:
    description: The runner's own Python, 3.10 or later, such as `python3`. By default one is set up.
    default: ""
  token:
    description: >-
      `check` fetches history with it. For `comment` it needs to read actions and to write pull
      requests.
    default: ${{ github.token }}
  author:
    description: For `comment`. The login that the token comments as.
    default: github-actions[bot]

runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        # The job's later steps keep their own Python.
        update-environment: false

    - id: install
      name: Install wfgen
      shell: bash
      env:
        OWN_PYTHON: ${{ inputs.python }}
        SETUP_PYTHON: ${{ steps.python.outputs.python-path }}
        TASK: ${{ inputs.task }}
      run: |
        if [[ $TASK != check && $TASK != comment ]]; then
          echo "::error::The input 'task' must be check or comment."
          exit 2
        fi
        source "$GITHUB_ACTION_PATH/install.sh"

    # Before the check, which tells from the history whether to absorb or to render.
    - id: base
      name: Fetch the base
      if: >-
        inputs.task == 'check'
        && (github.event_name == 'pull_request' || github.event_name == 'merge_group')
      shell: bash
      env:
        BASE_SHA: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        TOKEN: ${{ inputs.token }}
      run: |
        source "$RUNNER_TEMP/wfgen/environment.sh"
        source "$GITHUB_ACTION_PATH/fetch_base.sh"

    - name: Check for drift
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.task == 'check' }}
      shell: bash
      env:
        STRICT: ${{ inputs.strict == 'true' && 'yes' || '' }}
      run: |
        source "$RUNNER_TEMP/wfgen/environment.sh"
        adopted=$(venv_python "$GITHUB_ACTION_PATH/adopted.py")
        if [[ $adopted ]]; then
          wfgen check --format github ${STRICT:+--strict}
        else
          echo "No workflow is generated here, so none can drift."
        fi

    - id: report
      name: Write the report
      if: ${{ !cancelled() && steps.base.outcome == 'success' }}
      shell: bash
      env:
        BASE: ${{ steps.base.outputs.commit }}
      run: |
        source "$RUNNER_TEMP/wfgen/environment.sh"
        wfgen report --base "$BASE" --format markdown \
          --save "$RUNNER_TEMP/wfgen-report/wfgen-report.json" >> "$GITHUB_STEP_SUMMARY"

    # GitHub Enterprise Server lacks the service that this needs. Only the comment depends on it,
    # so a full quota fails nothing either.
    - name: Upload the report
      if: >-
        !cancelled() && steps.report.outcome == 'success' && github.event_name == 'pull_request'
        && (github.server_url == 'https://github.com' || endsWith(github.server_url, '.ghe.com'))
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: wfgen-report
        path: ${{ runner.temp }}/wfgen-report/wfgen-report.json
        overwrite: true
        retention-days: 1

    # A stranger made this archive, so it goes in a folder of its own, away from all code.
    - name: Download the report
      if: inputs.task == 'comment' && github.event_name == 'workflow_run'
      continue-on-error: true
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        name: wfgen-report
        path: ${{ runner.temp }}/wfgen-report
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}

    - name: Comment
      if: inputs.task == 'comment'
      shell: bash
      env:
        AUTHOR: ${{ inputs.author }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        source "$RUNNER_TEMP/wfgen/environment.sh"
        wfgen comment --author "$AUTHOR" "$RUNNER_TEMP/wfgen-report/wfgen-report.json"
