#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: pbs_install
short_description: Install the site's PBS packages on a host, and start its daemons
description:
  - Writes pbs.conf, installs the packages with apt, dnf, yum or zypper, and enables and starts the daemons.
  - A host of the group C(pbs_server) gets the server, the scheduler and the comm, and one of C(pbs_mom) a MoM.
  - It refuses to change the version of a working PBS, unless M(hpcops.pbs.pbs_upgrade) has prepared the complex.
version_added: 0.2.0
author: The hpcops.pbs contributors
extends_documentation_fragment:
  - hpcops.pbs.common
  - hpcops.pbs.common.records
options:
  packages:
    description: RPM or Debian files on the controller, or names in the host's repositories. V(NAME=VERSION) asks for a version.
    type: list
    elements: str
  conf:
    description: Keys of pbs.conf. V(null) removes one.
    type: dict
  host:
    description: The inventory host that the task is delegated to.
    type: str
  server_releases:
    description: The result RV(release) of each server, by its name. A new host is refused another version than its server has.
    type: dict
seealso:
  - module: hpcops.pbs.pbs_upgrade
"""

EXAMPLES = r"""
- name: Install OpenPBS
  hpcops.pbs.pbs_install:
    packages: [files/openpbs-server-23.06.06-0.x86_64.rpm]
    conf: {PBS_SCP: /usr/bin/scp}
  when: inventory_hostname in groups.bare_hosts | default([])
"""

RETURN = r"""
release:
  description: The version of PBS that the host has now. Empty if its package manager does not say.
  returned: success
  type: str
  sample: 23.06.06
notes:
  description: What was skipped or deserves a look. Each is also shown as a warning.
  returned: success
  type: list
  elements: str
"""

if __name__ == "__main__":
    print(
        '{"failed": true, "msg": "This module runs on the controller: call it by its full name, hpcops.pbs.pbs_install."}'
    )
