"""Executing notebooks and publishing what they make: runs, sweeps, the report, the gallery and `init`."""
