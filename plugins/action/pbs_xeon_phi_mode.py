from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "mode.pbs_xeon_phi_mode"
