"""Spark's own tests, replayed on Sandur. docs/conformance.md has the method and the figures."""
