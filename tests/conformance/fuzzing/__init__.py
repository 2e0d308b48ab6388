"""A differential fuzzer: seeded queries and DataFrame chains, on Sandur and on Spark. Start with run.py."""
