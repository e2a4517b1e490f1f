PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: venv role demo test lint pytest molecule test-real test-container test-install bench

venv: $(VENV)/.ready

# The .pth file lets Ansible find the working tree from any directory.
$(VENV)/.ready: requirements.txt requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement requirements-dev.txt $(ANSIBLE_CORE)
	echo "$(CURDIR)/.collections" > "$$($(VENV)/bin/python -c 'import site; print(site.getsitepackages()[0])')/hpcops-pbs.pth"
	touch $@

# After a change to a variables.yml.
role: venv
	PYTHONPATH=.collections python tools/write_role.py

DEMO := $(CURDIR)/build/demo
CRAY := ansible-playbook -i $(DEMO)/cray/inventory.yml

demo: venv
	rm -rf $(DEMO)
	@echo "==== A simulated Cray with Xeon and Xeon Phi nodes, described by inventory/cray"
	ansible-playbook -i localhost, hpcops.pbs.sandbox -e sandbox_dir=$(DEMO)/cray
	cp -r inventory/cray/group_vars inventory/cray/files $(DEMO)/cray
	@echo "==== What would change"
	$(CRAY) hpcops.pbs.site --check --diff
	@echo "==== Converge"
	$(CRAY) hpcops.pbs.site
	@echo "==== A second run changes nothing"
	$(CRAY) hpcops.pbs.site --diff
	@echo "==== A 13.x site, with a broken node and no variables, goes to 23.06"
	ansible-playbook -i localhost, hpcops.pbs.sandbox -e sandbox_dir=$(DEMO)/old -e sandbox_pbs=13.0.406
	$(DEMO)/old/bin/qmgr -c 'set node cray1_11_0 state = offline, comment = "bad DIMM"'
	ansible-playbook -i $(DEMO)/old/inventory.yml hpcops.pbs.upgrade --diff \
		-e '{pbs_upgrade_install_command: $(DEMO)/old/bin/sandbox upgrade 23.06.06}'

test: lint pytest molecule

lint: venv
	ruff check .
	ruff format --check .
	mypy
	PYTHONPATH=.collections lint-imports
	ansible-lint --offline
	antsibull-docs lint-collection-docs --plugin-docs --validate-collection-refs self --skip-rstcheck .

pytest: venv
	pytest --quiet --numprocesses auto

SCENARIOS ?= default cluster university upgrade
molecule: venv
	for scenario in $(SCENARIOS); do molecule test --scenario-name $$scenario || exit; done

test-container: export CONTAINERS_CONF := $(CURDIR)/molecule/shared/containers.conf
test-container: venv
	molecule/shared/build-image
	for pipelining in false true; do PBS_TEST_TARGET=container PBS_TEST_PIPELINING=$$pipelining $(MAKE) molecule || exit; done

test-install: venv
	pytest --quiet --override-ini addopts=--import-mode=importlib tests/packaging

# The other scenarios need a complex of their own; name them with SCENARIOS= on the command line.
test-real: SCENARIOS = default
test-real: export PBS_TEST_INVENTORY = $(abspath $(INVENTORY))
test-real: venv
	@test -n "$(INVENTORY)" || { echo "Name a disposable real PBS: make test-real INVENTORY=FILE (see docs/sandbox.md)"; exit 2; }
	pytest --verbose --capture no --override-ini addopts=--import-mode=importlib tests/real
	PBS_TEST_TARGET=real $(MAKE) molecule SCENARIOS="$(SCENARIOS)"

bench: venv
	python -m benchmarks $(if $(INVENTORY),--inventory $(INVENTORY)) $(PARTS)
