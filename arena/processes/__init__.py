"""What the long-running processes share: signals, logs, locks, threads and temporary files."""
