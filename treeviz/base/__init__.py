"""What every other folder uses: errors, notes, files, and steps on text and arrays."""
