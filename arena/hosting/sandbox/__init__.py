"""Running a bot or a build: confining it, measuring it and ending it."""
