---
galaxy_info:
  author: The hpcops.pbs contributors
  description: Make a simulated PBS complex to try the collection on
  license: GPL-3.0-or-later
  min_ansible_version: "2.18"
  platforms:
    - name: GenericLinux
      versions: [all]
