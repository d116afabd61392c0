"""Finds faults between jobs, workflows and tests, less the deliberate exceptions."""
