"""The workings show what the learner did at one node, for a reader who follows it by hand."""
