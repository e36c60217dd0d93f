"""The only code that uses the network, and only when a user asks for it."""
