"""The server on this machine: starting it, and waiting for it."""
