"""Executing tasks on the workers of a Dask cluster, which need not share a file system with the coordinator."""
