"""What works across kinds of item, and names none of them."""
