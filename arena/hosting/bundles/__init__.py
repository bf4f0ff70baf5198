"""From an upload to a bundle: one canonical archive with its bot.toml."""
