"""What agent hosts write down for themselves, brought to the inbox."""
