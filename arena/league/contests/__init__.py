"""Contests: their settings, members, teams and invites, their log, and their archiving."""
