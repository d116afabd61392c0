"""Registered tests, and the jobs and shards that run them."""
