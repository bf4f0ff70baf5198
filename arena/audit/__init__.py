"""The export of a tournament, and its verification with no server."""
