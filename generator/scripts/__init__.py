"""What the shell scripts in steps run, read without running them."""
