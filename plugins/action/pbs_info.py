from ..plugin_utils.action import PbsAction


class ActionModule(PbsAction):
    task = "info.pbs_info"
