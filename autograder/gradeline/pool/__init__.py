"""The command's process. Starts the warm server, and shares submissions among its judges."""
