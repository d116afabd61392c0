"""What GitHub means by a workflow file."""
