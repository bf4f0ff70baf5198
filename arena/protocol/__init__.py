"""The generated gRPC code, and the mapping between its messages and the games."""
