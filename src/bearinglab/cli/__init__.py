"""Arguments and Hydra. Heavy imports wait until a command needs them."""
