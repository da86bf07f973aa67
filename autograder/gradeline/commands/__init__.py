"""The command's process. Each command imports what it needs only when it runs."""
