"""How a bot did against others who held the same cards: on this machine, or in stored matches."""
