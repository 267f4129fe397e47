"""The names in a connection's folder that Signoff and the hook both use."""

#: The guards in force, and the project of each folder that is known. Only Signoff writes it.
GUARDS = "guards.json"
#: The hook writes one of these for a stop, and one for what followed. Collecting removes them.
REPORT = "stop-"
#: The hook's notes of what it has reminded a conversation of, and its half-written files.
NOTE = "guard-"
