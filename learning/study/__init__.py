"""Reading histories in packets: select, read, verify, tally, propose."""
