"""Every other folder uses these: errors, notes, files, and steps on text and arrays."""
