---
- name: Match the request
  hpcops.pbs.pbs_request_info:
    request: "{{ pbs_request }}"
    script: "{{ pbs_script }}"
    nids: "{{ pbs_nids }}"
    user: "{{ pbs_request_user }}"
    job: "{{ pbs_job }}"
    snapshot: "{{ pbs_snapshot }}"
  register: pbs_result

- name: Show the answer
  ansible.builtin.debug:
    msg: "{{ pbs_result.summary }}"
