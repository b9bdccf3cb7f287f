"""A person's labelling work: the saved answers, the next question, and what comes out of it."""
