"""The judge as a fork of the warm server, and its hold on confined workers."""
