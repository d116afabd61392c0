"""Hand-kept near-copies of a workflow: finding them, and carrying an edit from one to another."""
