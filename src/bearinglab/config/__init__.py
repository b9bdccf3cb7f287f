"""From overrides to typed objects. The only package that imports Hydra."""
