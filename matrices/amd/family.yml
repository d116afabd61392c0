# SGLang's pull request test on AMD GPUs. Each file in overlays/ is one ROCm version.
version: 1

workflows:
  - template: pr-test-amd.yml.j2
    output: pr-test-amd!{{ suffix }}.yml
  - template: pr-test-amd-extra.yml.j2
    output: pr-test-amd-extra.yml
    once: true

knobs:
  suffix:
    default: ""
    why: Job ids and check names must be unique across stacks.
  rocm_version:
    why: Selects the container image.
  rocm_label:
    why: Names the stack in the Actions sidebar.
  runner_arch:
    default: mi300
    choices: data.runners
    why: The pool that portable jobs run on, unless a dispatch picks another.
  deepseek_v4:
    default: false
    why: DeepSeek-V4 needs ROCm 7.2 or newer.
  on_pull_request:
    why: Only one stack can be afforded on every pull request.
  cron:
    why: The stacks take turns on the same GPU pools.
  cap_parallel:
    why: Many pull requests at once would otherwise starve each other of GPUs.

roles:
  gate:
    why: Blocks every pull request, so it caps its use of the GPU pools.
    set: {on_pull_request: true, cron: "0 */12 * * *", cap_parallel: true}
  shadow:
    why: Proves once a day that a rollback would work.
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
