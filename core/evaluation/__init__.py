"""Measures a model on a folder that has a subfolder for each cat."""
