"""Tables in any format: finding their rows, their header and their columns."""
