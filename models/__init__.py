"""A folder for each model: its network, presets, inference, weights and card."""
