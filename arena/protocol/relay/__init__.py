"""The private link between workers and the server."""
