"""The names of the hooks that more than one part of the collection must know."""

PREFIX = "hpcops_"
BULK_HOOK = PREFIX + "bulk"
AFTERCARE_HOOK = PREFIX + "xeon_phi_aftercare"
BOOT_GUARD_HOOK = PREFIX + "xeon_phi_guard"
GUARD_HOOK = PREFIX + "restart_guard"
NEW_NODES_HOOK = PREFIX + "new_nodes"
POLICIES_HOOK = PREFIX + "policies"
PROVISION_HOOK = PREFIX + "xeon_phi_provision"
SUBMISSION_HOOK = PREFIX + "submission"
# PBS's own.
MPP_HOOK = "PBS_translate_mpp"
