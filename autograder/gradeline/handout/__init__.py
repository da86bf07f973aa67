"""The command's process. Builds what students get from an assignment's private source."""
