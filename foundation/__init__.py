"""What any app stands on: people and their keys, jobs, the audit log, accounts, text."""
