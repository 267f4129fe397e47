"""Figures about the review itself: what is proposed, what is kept, and what gets used."""
