"""Times the collection beside the bare cost of PBS and Ansible. docs/performance.md has the method."""
