"""One reader for each kind of digits file. `data.load` chooses among them."""
