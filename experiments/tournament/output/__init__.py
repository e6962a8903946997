"""Results as CSV files, as a page, and in a terminal."""
