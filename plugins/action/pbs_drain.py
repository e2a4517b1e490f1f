from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "drain.pbs_drain"
