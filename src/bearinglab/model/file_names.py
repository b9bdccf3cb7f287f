"""The files of a model's folder. Naming them needs none of the libraries that read them."""

DESCRIPTION, PIPELINE = "model.json", "pipeline.skops"
