# A fork's pull request has no token that can comment. This has one, so it runs only the default
# branch's code, and takes nothing from the pull request but the uploaded report, as data.
name: wfgen comment

on:
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [wfgen]
    types: [completed]

permissions: {}

# Two runs at once would each find no comment, and each add one.
concurrency:
  group: wfgen-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/wfgen
        with:
          task: comment
