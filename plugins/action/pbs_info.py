from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "info.pbs_info"
