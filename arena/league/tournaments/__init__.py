"""Tournaments: who enters, starting and cancelling, placements, schedules and exports."""
