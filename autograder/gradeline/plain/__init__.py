"""A judge and its workers as plain processes, without guards, for macOS and Windows."""
