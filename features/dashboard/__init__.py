"""The navigation, signing in, and the pages of the two lowest floors."""
