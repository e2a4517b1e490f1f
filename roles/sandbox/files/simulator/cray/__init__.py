"""The Cray side: its nodes, ALPS and capmc."""
