"""Reports are lists of blocks in no syntax: traces, solutions, rules, evaluations and diffs."""
