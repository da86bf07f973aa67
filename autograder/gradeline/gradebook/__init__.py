"""The command's process. From a download to grades, feedback pages and a filled gradebook."""
