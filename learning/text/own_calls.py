"""A program that Signoff runs as its model may keep a transcript, which must teach it nothing."""

# The first line of every prompt that a command gets.
OWN_CALL = "This is Signoff's own call to a model, and no conversation with a person."
