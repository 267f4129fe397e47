"""Guards: checks on an agent's calls, for the rules that words alone do not keep."""
