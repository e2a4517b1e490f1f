---
galaxy_info:
  author: The hpcops.pbs contributors
  description: Converge, inspect and upgrade a PBS complex
  license: GPL-3.0-or-later
  min_ansible_version: "2.18"
  platforms:
    - name: GenericLinux
      versions: [all]
