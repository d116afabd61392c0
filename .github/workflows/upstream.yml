name: Agree with GitHub

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # Its newest commit, on purpose. It is only read as data.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: actions/languageservices
          path: upstream
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - name: Compare our tables with GitHub's schema
        run: make upstream SCHEMA=upstream/workflow-parser/src/workflow-v1.0.json
      - name: Run GitHub's test data
        if: ${{ !cancelled() }}
        env:
          WFGEN_CONFORMANCE: ${{ runner.temp }}/conformance
        run: |
          mkdir "$WFGEN_CONFORMANCE"
          cp -r upstream/expressions/testdata "$WFGEN_CONFORMANCE/expressions"
          cp -r upstream/workflow-parser/testdata/reader "$WFGEN_CONFORMANCE/workflow-parser"
          make .venv/installed-dev
          .venv/bin/pytest tests/workflow/test_conformance.py
