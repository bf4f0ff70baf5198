"""Ladders: opening and closing them, their conditions, whom they rank and the adjusted scores."""
