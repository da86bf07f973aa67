"""From a download of submissions to grades, feedback pages and a filled gradebook."""
