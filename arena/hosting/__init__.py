"""Bundles, builds, the sandbox and bot processes."""
