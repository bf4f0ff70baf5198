"""TrueSkill, intervals, sequential tests and round-robin designs. No I/O."""
