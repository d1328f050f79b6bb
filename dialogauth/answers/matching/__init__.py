"""Judging a spoken answer: the ASR hypotheses, and rescoring of the enrolled answer."""
