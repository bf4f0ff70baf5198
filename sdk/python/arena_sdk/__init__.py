"""Write, run and submit Card Arena bots."""
