"""Card Arena: a tournament and ladder server for card-playing bots."""

__version__ = "0.1.0"
