"""The command's process. Assignments on disk, and what is generated from them."""
