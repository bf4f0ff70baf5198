"""The gRPC front of the league."""
