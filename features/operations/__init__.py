"""Running Signoff: backups, the erasure ledger and its checks, key rotation, and health."""
