"""How much input wfgen accepts. Sources may come from a stranger's pull request."""

FILE_BYTES = 2_000_000
YAML_DEPTH = 50
# Counted with every alias expanded.
YAML_NODES = 200_000
OUTPUT_CHARACTERS = 2_000_000
# For all templates of one family together, so that many slow ones are no way round it.
RENDER_SECONDS = 5
RENDER_MEMORY_BYTES = 600_000_000
# In one run, through called workflows.
CALLED_JOBS = 20_000
# For lint: each step counts once for each matrix row that changes it.
STEP_RUNS = 200_000
# Lint reads no further into one script.
SCRIPT_COMMANDS = 500
