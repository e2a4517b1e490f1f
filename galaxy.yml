---
namespace: hpcops
name: pbs
version: 0.1.0
readme: README.md
authors:
  - The hpcops.pbs contributors
description: Configure, explain and upgrade PBS Pro and OpenPBS, above all on Cray XC machines with Xeon Phi nodes
license:
  - GPL-3.0-or-later
tags: [infrastructure, hpc, pbs, cray]
repository: https://example.org/hpcops/pbs
build_ignore:
  - .*
  - build
  - library
  - molecule
  - tests
  - benchmarks
  - tools
  - Makefile
  - pyproject.toml
  - ansible.cfg
  - requirements-dev.txt
  - "*/__pycache__"
  - "*/.pbs_records"
