"""The processes of `arena up`: the supervisor, and the server that holds the public ports."""
