"""Judging predictions against labels: splits, scores, comparisons and calibration."""
