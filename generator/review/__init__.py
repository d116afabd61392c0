"""What a change does to CI: each analysis, run on the base and on the head, and compared."""
