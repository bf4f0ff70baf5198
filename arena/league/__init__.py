"""The use cases: accounts, submissions, tournaments, schedules and standings."""
