"""This checkout beside release 0.1.0, measured in one run."""
