"""A simulated PBS complex on a simulated Cray: executables, files and no scheduler."""
