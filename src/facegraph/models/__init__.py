"""The networks: which there are, which are in use, adding one, and running one."""
