"""The judge. Says why a test failed and names the mistake. It never changes points."""
