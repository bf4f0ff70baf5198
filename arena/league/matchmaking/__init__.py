"""The rated matches that idle workers play by themselves, until the ladders are settled."""
