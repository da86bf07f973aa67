"""What an output folder stores, and the grades that follow from it."""
