"""The intentional delta: how a family's variants differ, and why."""
