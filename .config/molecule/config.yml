---
# PBS_TEST_TARGET says where the scenarios run: sandbox (the default), container or real.
prerun: false
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_EPHEMERAL_DIRECTORY}/site/inventory.yml
        - --extra-vars=@${MOLECULE_SCENARIO_DIRECTORY}/vars/machine.yml
  playbooks:
    create: ../shared/create.yml
    side_effect: ../shared/side_effect.yml
    destroy: ../shared/destroy.yml
