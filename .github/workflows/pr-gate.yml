# Stands in for the gate of the repository that hosts the AMD workflows, with the same inputs.
name: PR Gate

on:
  workflow_call:
    inputs:
      require-run-ci:
        description: Fail a pull request that lacks the label run-ci
        type: boolean
        default: true
      require-run-ci-extra:
        description: Fail a pull request that lacks the label run-ci-extra
        type: boolean
        default: false

permissions: {}

jobs:
  pr-gate:
    runs-on: ubuntu-latest
    steps:
      - name: Hold back drafts and pull requests without their labels
        if: >-
          github.event_name == 'pull_request' && (github.event.pull_request.draft
          || inputs.require-run-ci && !contains(github.event.pull_request.labels.*.name, 'run-ci')
          || inputs.require-run-ci-extra && !contains(github.event.pull_request.labels.*.name, 'run-ci-extra'))
        run: |
          echo "::error::GPU tests need a pull request that is ready for review and labelled run-ci (and run-ci-extra for the extra suite)."
          exit 1
