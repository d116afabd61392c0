# SGLang's pull request and nightly tests on AMD GPUs. Each file in overlays/ is one ROCm version.
version: 1

workflows:
  - template: pr-test-amd.yml.j2
    output: pr-test-amd!{{ suffix }}.yml
  - template: pr-test-amd-extra.yml.j2
    output: pr-test-amd-extra.yml
    once: true
  - template: nightly-test-amd.yml.j2
    output: nightly-test-amd!{{ suffix }}.yml

knobs:
  suffix: {default: "", pattern: "(-.+)?", why: Job ids and check names must be unique across stacks.}
  rocm_version: {pattern: &name '[\w.-]+', why: Selects the container image.}
  rocm_label: {why: Names the stack in the Actions sidebar.}
  runner_arch: {default: mi300, choices: data.runners, why: "The pool that portable jobs run on, unless a dispatch picks another."}
  env: {default: {}, keys: &variable '[A-Za-z_]\w*', pattern: &fixed_text '(?!.*\$\{\{).*', why: "Variables that every test needs on this ROCm version, as fixed text without `${{ }}`."}
  # Switches that the rows of jobs.yml and nightly.yml hang on
  deepseek_v4: {default: false, why: DeepSeek-V4 needs ROCm 7.2 or newer.}
  prebuilt_image: {default: false, why: "From ROCm 7.2 on, nightly jobs use the image's evaluation packages and AITER."}
  fast_moe_loading: {default: false, why: Speeds up loading MoE weights.}
  nightly_drift: {default: false, why: No reason is recorded. This looks like drift between two copies.}
  # Set by the roles
  on_pull_request: {why: Only one stack can be afforded on every pull request.}
  cron: {why: The stacks take turns on the same GPU pools.}
  cap_parallel: {why: Many pull requests at once would otherwise starve each other of GPUs.}

unique:
  - {knobs: [rocm_version], why: The extra suite tells the versions apart by it.}
  - {knobs: [rocm_label], why: Their workflows would have the same title.}
  - {knobs: [cron, runner_arch], warn: true, why: Both would queue for the same GPUs at the same time.}

roles:
  gate:
    why: Blocks every pull request, so it caps its use of GPUs.
    set: {on_pull_request: true, cron: "0 */12 * * *", cap_parallel: true}
  shadow:
    why: Proves daily that a rollback works.
    set: {on_pull_request: false, cron: "30 17 * * *", cap_parallel: false}

# The review report says what starts and stops running in each of these.
scenarios:
  a source change: &pull_request
    event: pull_request
    repository: "!{{ data.repository.host }}"
    changed: [python/sglang/srt/server_args.py]
  a kernel change: {<<: *pull_request, changed: [python/sglang/kernels/aot/csrc/common_extension.cc]}
  a diffusion change: {<<: *pull_request, changed: [python/sglang/multimodal_gen/registry.py]}
  a CI-script change: {<<: *pull_request, changed: [scripts/ci/amd/amd_ci_exec.sh]}
  the schedule: {<<: *pull_request, event: schedule, changed: []}

# The columns of the data files.
tables:
  runners:
    rows: data.runners
    key: arch
    columns:
      arch: {pattern: "[a-z][a-z0-9_-]*"}
      machines: {type: mapping, required: true, keys: &count "[1-9][0-9]*", pattern: *name, about: Runner labels by GPU count.}
      rdma: {type: mapping, keys: *count, pattern: *name, about: "Runner labels by GPU count, for jobs that need RDMA."}
      offered: {default: false, about: "Every dispatch offers this pool, whichever is the variant's own."}
      slow: {default: false, about: Jobs get their `slow_minutes` and `slow_file_seconds` here.}
      only: {type: list, choices: tables.jobs, about: "The rows of jobs.yml that the pool admits. Without it, all."}

  areas:
    rows: data.repository.areas
    key: name
    columns:
      name: {pattern: *variable}
      paths: {type: list, required: true, pattern: '[^"\\\n]+'}
      with_workflow: {default: false, about: An edit of the workflow file counts as a change of this area.}

  jobs:
    rows: [data.jobs.main, data.jobs.extra]
    key: id
    switches_in: data.jobs.main
    columns:
      id: &id {pattern: '[A-Za-z_][\w-]*', about: The job's id without the variant's suffix.}
      stage: {choices: [a, b, c], only_in: data.jobs.main, about: On a pull request each stage waits for the one before it.}
      awaited: {default: true, only_with: {stage: [a, b]}, about: False lets the next stage start without this job.}
      when: {default: [main_package, sgl_kernel], choices: data.repository.areas, required: true, only_in: data.jobs.main, about: The areas whose change starts the job.}
      requires: {type: switch, only_in: data.jobs.main, about: Only variants with this switch on have the job.}
      gpus: {default: 1, min: 1}
      pool: {choices: data.runners, about: Pins the job to one row of runners.yml.}
      rdma: {default: false}
      shards: {type: number, min: 1, only_with: {kind: [suite, diffusion]}}
      cap: {type: number, min: 1, only_with: shards, only_in: data.jobs.main, about: The most shards that the gate runs at once.}
      # Before the tests
      host_cache: &host_cache {default: false, about: Mounts the host's model cache in the container.}
      summary: {default: false, about: What the tests report goes to the step summary.}
      install: &install {pattern: '[\w.=-]+( [\w.=-]+)*', about: Arguments for the install script.}
      pip: &pip {type: list, pattern: '(?!.*\$\{\{)\S*[^\s:]', about: "More packages for the container, each without spaces or `${{ }}`."}
      setup: &setup {choices: [rccl, disaggregation], about: Checks of the hardware in templates/amd/job.j2.}
      steps: &steps {type: list, of: mapping, about: "More steps, as in a workflow. They run before the tests."}
      # The tests
      kind: {default: suite, choices: [suite, diffusion, kernel, script], about: The command in templates/amd/tests.j2.}
      suite: {pattern: *name, only_with: {kind: [suite, diffusion]}, about: By default the job's id.}
      nightly: {default: false, only_with: {kind: [suite]}, about: Runs the suite's nightly registrations.}
      files: {type: list, pattern: &file '[\w./-]+(::\w+)*', required: true, only_with: {kind: [kernel, script]}, about: "Paths below test/, or below the kernel package's tests."}
      flags: &flags {type: list, pattern: '(?!.*\$\{\{)(?!-[^=]*\s).+', about: "More arguments, an item for each: `[-k, not slow]`. The shell would run what a `${{ }}` gives, so use that in the `env` of one of the job's `steps`."}
      env: &env {type: mapping, keys: *variable, pattern: *fixed_text, about: "More variables for the tests, as fixed text. The shell would run what a `${{ }}` gives, so use that in the `env` of one of the job's `steps`."}
      minutes: {default: 30, min: 1, about: The limit of the test step.}
      slow_minutes: {type: number, min: 1, only_with: {pool: [null]}, about: A pinned job has only `minutes`.}
      file_seconds: {type: number, min: 1, only_with: {kind: [suite]}, about: The limit of each test file.}
      slow_file_seconds: {type: number, min: 1, only_with: [file_seconds, {pool: [null]}]}
    derived:
      # Two checks, which no template reads: a row for which `value` is false is refused.
      id_names_no_other_pool: &id_names_no_other_pool
        value: not data.runners | select("in", row.id) | reject("eq", row.pool) | list
        if_empty: the id names a pool that the job is not pinned to. Set `pool`, or change the id.
      id_names_no_other_stage:
        value: not row.id.startswith("stage-") or row.id.startswith("stage-" ~ row.stage)
        if_empty: the id names a stage that the job is not in. Set `stage`, or change the id.
      labels:
        per: data.runners
        value: >-
          (it.rdma if row.rdma else it.machines) | at_least(row.gpus)
          if row.pool in (none, key) and (row.id in it.only or not it.only) else none
        if_empty: no pool can serve the job. Change its `gpus` or `pool`, or add a machine to runners.yml.
      runs_with: {per: data.runners, value: row.pool is not none or key in row.labels}  # Whether it runs when `runner_arch` is this pool
      step_limit: {per: data.runners, value: (it.slow and row.slow_minutes) or row.minutes}
      file_limit: {per: data.runners, value: (it.slow and row.slow_file_seconds) or row.file_seconds}
      test_minutes: row.step_limit.values() | max
      suite_name: {value: row.suite or (row.kind != "diffusion" and row.id), if_empty: "a diffusion job needs a `suite`. Add one, such as `1-gpu`."}
      model_caches: row.kind == "diffusion" and row.shards is not none

  nightly:
    rows: data.nightly.jobs
    key: id
    columns:
      id: *id
      requires: {type: switch, about: Only variants with this switch on have the job.}
      awaited: {default: true, about: False leaves the job out of `check-all-jobs`.}
      pool: {default: mi300, choices: data.runners}
      gpus: {default: 8, min: 1}
      host_cache: *host_cache
      prebuilt: {type: list, choices: [aiter-build, test-time-deps], when: prebuilt_image, about: What the install script skips where the image has it.}
      install: *install
      pip: *pip
      setup: *setup
      steps: *steps
      fail_fast: {default: true, about: False runs each test even if the one before it failed.}
      tests:
        required: true
        about: "A step for each, such as `[{suite: nightly-amd}]`."
        columns:
          kind: {default: suite, choices: [suite, script, pytest], about: The command in templates/amd/tests.j2.}
          suite: {pattern: *name, required: true, only_with: {kind: [suite]}}
          files: {type: list, pattern: *file, required: true, only_with: {kind: [script, pytest]}, about: Paths below test/.}
          flags: *flags
          env: *env
          minutes: {default: 120, min: 1, about: The limit of the step.}
          file_seconds: {default: 3600, min: 1, only_with: {kind: [suite]}, about: The limit of each test file.}
          advisory: {default: false, about: A failure does not fail the job.}
        derived:
          suite_name: row.suite
          nightly: "true"  # The shared macros read this column of jobs.yml. Here every suite gets `--nightly`.
          backend: row.env.get("SGLANG_HACK_FLASHMLA_BACKEND")
      uploads:
        about: Folders of the checkout to keep as artifacts.
        columns:
          name: {pattern: *name, required: true}
          path: {pattern: *file, required: true}
          days: {default: 30, min: 1}
    derived:
      id_names_no_other_pool: *id_names_no_other_pool
      label:
        value: data.runners[row.pool].machines | at_least(row.gpus)
        if_empty: the pool has no machine for the job. Change its `gpus` or `pool`, or add a machine to runners.yml.
      test_minutes: row.tests | sum(attribute="minutes")
      summary: "true"  # The shared macros read this column of jobs.yml. Here every job writes a step summary.
