---
pbs_packages: [packages/openpbs-execution.deb]

pbs_mom_config:
  $usecp: ["*:/home /home"]
  $restrict_user: true
pbs_mom_files:
  prologue: {src: files/prologue}
