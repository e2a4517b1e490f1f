from ..plugin_utils.entry.action import PbsAction, load_ahead

load_ahead("pbs_mom_info", "mom")


class ActionModule(PbsAction):
    task = "mom.pbs_mom_info"
