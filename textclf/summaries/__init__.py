"""What a body of documents says: shares of labels, groups, themes and quotes."""
