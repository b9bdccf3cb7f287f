# @package _global_
# Envelope features under a forest that learns from labels alone. `tune` starts from this.
defaults:
  - override /features: envelope
  - override /classifier: forest
