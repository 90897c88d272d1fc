"""Measure how far annotators agree, and explain their disagreements."""
