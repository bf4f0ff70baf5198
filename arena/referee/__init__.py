"""Runs tables: turns, clocks and faults."""
