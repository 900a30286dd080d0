"""Writes the rules, dashboards and manifests that repeat one pattern for many ratios."""
