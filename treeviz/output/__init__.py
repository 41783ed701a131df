"""From a Figure or a report to bytes. Each syntax has one function that escapes text."""
