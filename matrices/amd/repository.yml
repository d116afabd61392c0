# The repository that owns the GPU runners. In any other, GPU jobs start only when dispatched by
# hand. Empty lets them start everywhere.
host: sgl-project/sglang

# A pull request starts the gate if it touches one of these, or the gate's own file.
paths:
  - docker/rocm.Dockerfile
  - python/**
  - python/sglang/kernels/aot/**
  - scripts/ci/**
  - test/**

# The parts of the code, in picomatch's dialect. A job's `when` names some of them.
areas:
  main_package:
    with_workflow: true
    paths:
      - python/pyproject_other.toml
      - python/pyproject_rocm.toml
      - python/sglang/!(multimodal_gen|kernels)/**/!(*.md)
      - python/sglang/kernels/!(*.md)
      - python/sglang/kernels/!(aot)/**/!(*.md)
      - scripts/ci/amd/*
      - scripts/ci/utils/*
      - test/**/!(*.md)
  sgl_kernel:
    with_workflow: true
    paths:
      - python/sglang/kernels/aot/**/!(*.md|THIRDPARTYNOTICES.txt|LICENSE)
  jit_kernel:
    with_workflow: true
    paths:
      - python/sglang/kernels/!(*.md)
      - python/sglang/kernels/!(aot)/**
      - test/registered/kernels/**
  multimodal_gen:
    paths:
      - python/pyproject_other.toml
      - python/pyproject_rocm.toml
      - python/sglang/cli/**
      - python/sglang/kernels/ops/diffusion/**
      - python/sglang/multimodal_gen/**/!(*.md|*.ipynb)
      - python/sglang/srt/observability/**
      - test/registered/kernels/benchmark/diffusion/**
      - test/registered/kernels/ops/diffusion/**
