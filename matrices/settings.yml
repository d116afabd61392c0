version: 1
ignore:
  - rule: missing-file
    files: "*-test-amd*.yml"
    about: [scripts/ci/amd/*, .github/actions/wait-for-jobs]
    why: These live in the host repository, sgl-project/sglang.
  - {rule: dead-path-filter, files: "*-test-amd*.yml", why: They watch the files of the host repository.}
