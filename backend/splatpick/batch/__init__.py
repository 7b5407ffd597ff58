"""Many captures built and searched from one file of jobs, on this computer or on a Ray cluster."""
