"""Reviews: what a bot's decisions cost it, as house:expert sees them from the same seat."""
