PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: venv demo test lint pytest molecule test-real test-container test-install bench

venv: $(VENV)/.ready

# The .pth file lets Ansible find the working tree from any directory.
$(VENV)/.ready: requirements.txt requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement requirements-dev.txt $(ANSIBLE_CORE)
	echo "$(CURDIR)/.collections" > "$$($(VENV)/bin/python -c 'import site; print(site.getsitepackages()[0])')/hpcops-pbs.pth"
	touch $@
