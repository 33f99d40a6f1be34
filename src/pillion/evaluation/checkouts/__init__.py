"""Benchmarks that others wrote, run from a checkout that the user has made. Nothing of theirs is in this package."""
