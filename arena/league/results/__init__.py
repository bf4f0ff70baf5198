"""Stored matches, and how they become standings and ratings."""
