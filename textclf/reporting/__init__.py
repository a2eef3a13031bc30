"""Result objects to the terminal, to HTML and Markdown, and to files of rows."""
