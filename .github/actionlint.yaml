self-hosted-runner:
  labels:
    - linux-mi300-*gpu-sglang
    - linux-mi325-*gpu-sglang
    - linux-mi35x-gpu-*

paths:
  .github/workflows/pr-test-amd*.yml:
    ignore:
      # GitHub accepts an empty dropdown option, and it is how a dispatch selects no stage.
      - ^string should not be empty$
