"""The warm server and its forks. It confines workers, and never reads a secret."""
