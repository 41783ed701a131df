"""Trees that scikit-learn has fitted, brought in with their samples."""
