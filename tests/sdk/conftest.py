from tests.sdk.small_server import clean_environment, dial

__all__ = ["clean_environment", "dial"]
