"""Tables, figures and HTML from finished results."""
