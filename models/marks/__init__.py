"""The built-in model that finds what people marked."""
