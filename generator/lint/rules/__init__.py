"""The lint rules. Each module has a `NAME`, and a `check(repository)` that yields findings."""
