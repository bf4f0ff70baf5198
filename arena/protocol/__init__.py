"""The generated gRPC code, and the mapping between its messages and the games."""

PROTOCOL_VERSION = 1
MAX_MESSAGE_BYTES = 4 * 1024 * 1024
DEFAULT_MAX_TURNS = 256
MOST_TURNS = 1024
