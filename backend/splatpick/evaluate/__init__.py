"""Scoring a scene against the labels of the LERF-OVS and 3D-OVS benchmarks."""
