"""What the learner did at one node, step by step, for a reader who follows it by hand."""
