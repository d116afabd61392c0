"""How a command ends when it has no verdict. 1 is kept for drift, findings and differences."""

BAD_INPUT = 2
BUG = 3
# As a shell reports SIGINT.
INTERRUPTED = 130
