"""The one training loop, and what every model gives it."""
